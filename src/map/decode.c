#include "map/decode.h"

#include "base/message.h"
#include "input/csv.h"
#include "input/hints.h"
#include "input/numbers.h"
#include "map/csv.h"
#include "map/escape.h"

#include <inttypes.h>

ALWAYS_INLINE char *split_at_blanks(char *out, Span line, size_t *tabs)
{
	line = span_trim(line);
	for (size_t i = 0; i < line.size; i++)
		if (!is_blank(line.data[i])) {
			out = write_byte(out, line.data[i]);
		} else if (!is_blank(line.data[i - 1])) {
			*out++ = '\t';
			++*tabs;
		}
	return out;
}

ALWAYS_INLINE char *split_at_separator(char *out, Span line, Span separator, size_t *tabs)
{
	const char *copied = line.data, *const end = span_end(line);
	for (const char *chunk = line.data; chunk < end; chunk += SCAN_WIDTH) {
		uint64_t stops =
			byte_mask(chunk, separator.data[0]) | range_mask(chunk, '\t', '\r');
		for (stops = mask_within(stops, (size_t)(end - chunk)); stops; stops &= stops - 1) {
			const char *at = chunk + lowest_bit(stops);
			if (at < copied)
				continue;
			out = copy_padded(out, span_between(copied, at));
			if (*at == separator.data[0] &&
			    (separator.size == 1 ||
			     span_starts_with(span_between(at, end), separator))) {
				*out++ = '\t';
				++*tabs;
				copied = at + separator.size;
			} else {
				out = write_byte(out, *at);
				copied = at + 1;
			}
		}
	}
	return copy_padded(out, span_between(copied, end));
}

static bool names_fields(void)
{
	return dialect.separator.size > 0 || dialect.splits_at_blanks || dialect.has_header;
}

static void split_lines(Span lines, Buffer *tsv, Notes *notes)
{
	const Span separator = dialect.separator.size > 0 ? dialect.separator : span_of("\t");
	const bool empties_blank_rows = names_fields(), has_header = dialect.has_header;
	char *out = buffer_room(tsv, 2 * lines.size);
	while (lines.size > 0) {
		const Span line = span_cut(&lines, '\n');
		char *const row = out;
		size_t tabs = 0;
		if (dialect.splits_at_blanks)
			out = split_at_blanks(out, line, &tabs);
		else if (!empties_blank_rows || !is_blank_row(line))
			out = split_at_separator(out, line, separator, &tabs);
		*out++ = '\n';
		if (has_header && UNLIKELY(header_suspects(&notes->header, row, tabs)) &&
		    !notes_admit(notes, line, span_between(row, out - 1), tabs))
			out = row;
	}
	buffer_end_at(tsv, out);
}

static bool is_plain_row(Header *header, Span row, size_t tabs)
{
	return row.size == 0 ||
	       (!is_blank_row(row) && header_judge(header, row, tabs) == ROW_RECORD);
}

static bool has_only_plain_rows(Header *header, Span lines)
{
	const char *row = lines.data, *const end = span_end(lines);
	size_t tabs = 0;
	for (const char *chunk = row; chunk < end; chunk += SCAN_WIDTH) {
		uint64_t uncounted = byte_mask(chunk, '\t');
		uint64_t ends = mask_within(byte_mask(chunk, '\n'), (size_t)(end - chunk));
		for (; ends; ends &= ends - 1) {
			const char *row_end = chunk + lowest_bit(ends);
			tabs += count_bits(uncounted & (ends ^ (ends - 1)));
			uncounted &= ~(ends ^ (ends - 1));
			if (UNLIKELY(header_suspects(header, row, tabs)) &&
			    !is_plain_row(header, span_between(row, row_end), tabs))
				return false;
			row = row_end + 1;
			tabs = 0;
		}
		tabs += count_bits(uncounted);
	}
	return true;
}

static bool is_plain(Header *header, const Block *block)
{
	if (dialect.separator.size > 0 || dialect.splits_at_blanks)
		return false;
	return !dialect.has_header || (!block->has_cr && has_only_plain_rows(header, block->text));
}

static void decode_records(Span records, Buffer *tsv, Notes *notes)
{
	if (dialect.is_csv)
		csv_decode(records, tsv, notes);
	else
		split_lines(records, tsv, notes);
}

Span decode_header(const Input *input, Buffer *store)
{
	const Span header = buffer_span(&input->header);
	Notes notes = {.header.width = SIZE_MAX};
	store->size = 0;
	decode_records(header, store, &notes);
	const bool is_broken = notes.aside.count > 0;
	notes_free(&notes);
	if (is_broken) {
		const Span line = {header.data, header.size - 1};
		fail_data("%s:%" PRIu64 ": broken quoting in the header '%s'; %s", input->name,
		          input->header_line, excerpt(line), quoting_cure(line));
	}
	Span lines = buffer_span(store);
	return span_cut(&lines, '\n');
}

static void begin_block(Decoder *decoder, const Block *raw)
{
	Notes *notes = &decoder->notes;
	if (decoder->input != raw->input)
		header_learn(&notes->header, decode_header(raw->input, &decoder->split));
	if (!dialect.is_csv && doubt_is_told(DOUBT_WIDE_ROW))
		notes->header.width = SIZE_MAX;
	decoder->input = raw->input;
	decoder->plain = *raw;
	decoder->split.size = decoder->rewritten.size = 0;
	notes->rows = notes->header_rows = notes->aside.count = 0;
	notes->doubts = (Doubts){0};
}

void decode_block(Decoder *decoder, const Block *raw)
{
	Block *plain = &decoder->plain;
	Notes *notes = &decoder->notes;
	begin_block(decoder, raw);
	doubt_unread_quotes(&notes->doubts, raw->text);
	if (!is_plain(&notes->header, raw)) {
		decode_records(raw->text, &decoder->split, notes);
		plain->text = buffer_span(&decoder->split);
		plain->lines = dialect.is_csv ? notes->rows : raw->lines - notes->header_rows;
		plain->has_cr = false;
	}
	if (numbers_are_rewritten()) {
		numbers_rewrite(plain->text, &decoder->rewritten);
		plain->text = buffer_span(&decoder->rewritten);
	}
	decoder->records = plain->lines + notes->aside.count - notes->header_rows;
}

/* Walks the plain lines and the raw records in step. */
typedef struct {
	Span lines;
	Span records;
	const BadRecords *aside;
	size_t passed; /* of those set aside */
	Span record;   /* that made the last line, without its LF */
} Trace;

static Trace trace_start(const Decoder *decoder, const Block *raw)
{
	return (Trace){decoder->plain.text, raw->text, &decoder->notes.aside, 0, {0}};
}

static void trace_step(Trace *trace)
{
	const BadRecords *aside = trace->aside;
	Span raw = trace->records;
	while (trace->passed < aside->count && aside->items[trace->passed].record.data == raw.data)
		raw = span_after(raw, aside->items[trace->passed++].record.size + 1);
	if (dialect.is_csv) {
		const size_t size = csv_records_size(raw, 1, dialect.separator.data[0], true);
		trace->record = (Span){raw.data, size - 1};
		raw = span_after(raw, size);
	} else {
		trace->record = span_cut(&raw, '\n');
	}
	trace->records = raw;
	(void)span_cut(&trace->lines, '\n');
}

/* The record that made the line, which is not before the last one traced. */
static Span trace_to(Trace *trace, const char *line)
{
	while (trace->lines.data <= line)
		trace_step(trace);
	return trace->record;
}

void decode_trace_bad(Decoder *decoder, const Block *raw, BadRecords *bad)
{
	if (decoder->plain.text.data == raw->text.data)
		return;
	Trace trace = trace_start(decoder, raw);
	bad_sort(bad);
	for (size_t i = 0; i < bad->count; i++)
		bad->items[i].record = trace_to(&trace, bad->items[i].record.data);
	for (size_t i = 0; i < trace.aside->count; i++)
		if (trace.aside->items[i].reason != REPEATED_HEADER)
			bad_add(bad, trace.aside->items[i]);
}

void decode_trace_doubts(Decoder *decoder, const Block *raw, const Doubts *doubts)
{
	for (Doubt kind = 0; kind < DOUBT_COUNT; kind++) {
		if (!doubts->lines[kind] || doubt_is_told(kind))
			continue;
		Trace trace = trace_start(decoder, raw);
		doubt(&decoder->notes.doubts, kind, trace_to(&trace, doubts->lines[kind]).data);
	}
}

void decoder_free(Decoder *decoder)
{
	notes_free(&decoder->notes);
	buffer_free(&decoder->split);
	buffer_free(&decoder->rewritten);
}
