#include "map/decode.h"

#include "base/message.h"
#include "map/csv.h"
#include "map/escape.h"
#include "map/numbers.h"
#include "record/quoting.h"

#include <inttypes.h>
#include <stdlib.h>

static char *split_at_blanks(char *out, Span line)
{
	line = span_trim(line);
	for (size_t i = 0; i < line.size; i++)
		if (!is_blank(line.data[i]))
			out = write_escaped(out, line.data[i]);
		else if (!is_blank(line.data[i - 1]))
			*out++ = '\t';
	return out;
}

static char *split_at_separator(char *out, Span line, Span separator)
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
				copied = at + separator.size;
			} else {
				out = write_escaped(out, *at);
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

static void split_lines(Span lines, Buffer *tsv)
{
	const Span separator = dialect.separator.size > 0 ? dialect.separator : span_of("\t");
	const bool empties_blank_rows = names_fields();
	char *out = buffer_room(tsv, 2 * lines.size);
	while (lines.size > 0) {
		const Span line = span_cut(&lines, '\n');
		if (dialect.splits_at_blanks)
			out = split_at_blanks(out, line);
		else if (!empties_blank_rows || !is_blank_row(line))
			out = split_at_separator(out, line, separator);
		*out++ = '\n';
	}
	buffer_end_at(tsv, out);
}

static bool has_indented_line(Span lines)
{
	for (size_t i = 0; i < lines.size; i += SCAN_WIDTH) {
		uint64_t ends = mask_within(byte_mask(lines.data + i, '\n'), lines.size - i - 1);
		for (; ends; ends &= ends - 1)
			if (is_blank(lines.data[i + lowest_bit(ends) + 1]))
				return true;
	}
	return is_blank(lines.data[0]);
}

static bool is_plain(const Block *block)
{
	if (dialect.separator.size > 0 || dialect.splits_at_blanks)
		return false;
	return !dialect.has_header || (!block->has_cr && !has_indented_line(block->text));
}

void decode_header(const Input *input, Buffer *tsv_line)
{
	const Span header = buffer_span(&input->header);
	BadRecords broken = {0};
	tsv_line->size = 0;
	if (dialect.is_csv)
		csv_decode(header, tsv_line, &(CsvNotes){.width = SIZE_MAX, .broken = &broken});
	else
		split_lines(header, tsv_line);
	free(broken.items);
	if (broken.count > 0) {
		const Span line = {header.data, header.size - 1};
		fail_data("%s:%" PRIu64 ": broken quoting in the header '%s'; %s", input->name,
		          input->header_line, excerpt(line), quoting_cure(line));
	}
}

static void decode_csv(Decoder *decoder, const Block *raw)
{
	CsvNotes notes = {.width = SIZE_MAX, .broken = &decoder->broken};
	if (dialect.has_header) {
		decode_header(raw->input, &decoder->split);
		notes.width = count_byte(buffer_span(&decoder->split), '\t') + 1;
		decoder->split.size = 0;
	}
	csv_decode(raw->text, &decoder->split, &notes);
	decoder->plain.lines = notes.rows;
}

void decode_block(Decoder *decoder, const Block *raw)
{
	Block *plain = &decoder->plain;
	*plain = *raw;
	decoder->split.size = decoder->rewritten.size = decoder->broken.count = 0;
	if (!is_plain(raw)) {
		if (dialect.is_csv)
			decode_csv(decoder, raw);
		else
			split_lines(raw->text, &decoder->split);
		plain->text = buffer_span(&decoder->split);
		plain->has_cr = false;
	}
	if (numbers_are_rewritten()) {
		numbers_rewrite(plain->text, &decoder->rewritten);
		plain->text = buffer_span(&decoder->rewritten);
	}
	decoder->records = plain->lines + decoder->broken.count;
}

/* Removes the first raw record that is not broken, and returns it without its LF. */
static Span cut_sound_record(Span *raw, const BadRecords *broken, size_t *passed)
{
	if (!dialect.is_csv)
		return span_cut(raw, '\n');
	while (*passed < broken->count && broken->items[*passed].record.data == raw->data)
		*raw = span_after(*raw, broken->items[(*passed)++].record.size + 1);
	const Span record = {raw->data,
	                     csv_records_size(*raw, 1, dialect.separator.data[0], true) - 1};
	*raw = span_after(*raw, record.size + 1);
	return record;
}

void decode_trace_bad(Decoder *decoder, const Block *raw, BadRecords *bad)
{
	Span lines = decoder->plain.text, records = raw->text;
	if (lines.data == records.data)
		return;
	bad_sort(bad);
	size_t passed = 0;
	Span record = {0};
	for (size_t i = 0; i < bad->count; i++) {
		while (lines.data <= bad->items[i].record.data) {
			(void)span_cut(&lines, '\n');
			record = cut_sound_record(&records, &decoder->broken, &passed);
		}
		bad->items[i].record = record;
	}
	for (size_t i = 0; i < decoder->broken.count; i++)
		bad_add(bad, decoder->broken.items[i]);
}

void decoder_free(Decoder *decoder)
{
	free(decoder->broken.items);
	buffer_free(&decoder->split);
	buffer_free(&decoder->rewritten);
}
