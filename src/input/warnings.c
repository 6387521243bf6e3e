#include "input/warnings.h"

#include "base/message.h"
#include "base/scan.h"
#include "hadoop/pairs.h"
#include "input/csv.h"
#include "input/foreign.h"
#include "input/hints.h"

#include <inttypes.h>

static const struct {
	const char *topic;
	const char *text;
} warnings[DOUBT_COUNT] = {
	[DOUBT_QUOTED_SEPARATOR] = {"quoted-separator",
                                    "a quoted field seems to hold the separator; add --csv"},
	[DOUBT_PADDED_QUOTES] = {"padded-quotes", PADDED_QUOTES_CURE},
	[DOUBT_ESCAPED_QUOTES] = {"escaped-quotes", ESCAPED_QUOTES_CURE},
	[DOUBT_WIDE_ROW] = {"wide-row",
                            "the row has more fields than the header, so the names may not fit; "
                            "mend the header, or give --skip-lines 1 in place of -H and choose "
                            "fields by number"},
	[DOUBT_SHUFFLED_HEADER] =
		{"shuffled-header",
                 "the row has the header's names in another order, and is read as a record; "
                 "if files were joined, name them one by one and choose fields by name"},
	[DOUBT_EMPTY_FIELD] =
		{"empty-field",
                 "the only field is empty, so empty lines were printed, which are no records "
                 "to mr-reduce; add ,=1 to the list to keep them"},
	[DOUBT_EMPTY_GROUP] =
		{"empty-group",
                 "the only group is empty, so empty lines were printed, which are no records "
                 "to mr-reduce; end the expression with () to keep them, as ,=1 does for fields"},
};

bool doubt_is_told(Doubt kind)
{
	/* To Hadoop, an empty line is a record. */
	const bool is_idle =
		pairs.is_on && (kind == DOUBT_EMPTY_FIELD || kind == DOUBT_EMPTY_GROUP);
	return is_idle || has_warned(warnings[kind].topic);
}

void doubts_tell(const Doubts *doubts, const Block *raw)
{
	for (Doubt kind = 0; kind < DOUBT_COUNT; kind++)
		if (doubts->lines[kind] && !doubt_is_told(kind))
			warn_once(warnings[kind].topic, "%s: %s",
			          block_place(raw, doubts->lines[kind]), warnings[kind].text);
}

void doubt_quotes(Doubts *doubts, Span record)
{
	const QuoteHabit habit = quote_habit(record, dialect.separator.data[0]);
	if (habit != QUOTES_USUAL && !is_json(record))
		doubt(doubts, habit == QUOTES_PADDED ? DOUBT_PADDED_QUOTES : DOUBT_ESCAPED_QUOTES,
		      record.data);
}

/* The first line with a separator or its end after an odd number of quotes; empty if none has. */
static Span find_open_quote(Span lines, char separator)
{
	const char *const end = span_end(lines);
	uint64_t quoted = 0;
	for (const char *chunk = memchr(lines.data, '"', lines.size); chunk && chunk < end;
	     chunk += SCAN_WIDTH) {
		quoted = running_parity(byte_mask(chunk, '"')) ^ (0 - (quoted >> (SCAN_WIDTH - 1)));
		const uint64_t ends = byte_mask(chunk, separator) | byte_mask(chunk, '\n');
		const uint64_t hits = mask_within(quoted & ends, (size_t)(end - chunk));
		if (!hits)
			continue;
		const size_t before =
			whole_lines_size(span_between(lines.data, chunk + lowest_bit(hits)));
		lines = span_after(lines, before);
		return span_cut(&lines, '\n');
	}
	return (Span){end, 0};
}

static bool has_cut_quotes(Span line, char separator)
{
	while (span_has(line, separator)) {
		const Span field = span_cut(&line, separator);
		if (field.size > 0 && field.data[0] == '"' && count_byte(field, '"') % 2 == 1 &&
		    span_has(line, '"'))
			return true;
	}
	return false;
}

void doubt_unread_quotes(Doubts *doubts, Span lines)
{
	if (dialect.is_csv || dialect.separator.size != 1 || doubt_is_told(DOUBT_QUOTED_SEPARATOR))
		return;
	const char separator = dialect.separator.data[0];
	for (Span line; (line = find_open_quote(lines, separator)).size > 0;) {
		/* One such line speaks for its neighbours. */
		if (is_json(line) || (separator == ' ' && is_web_log(line)))
			return;
		if (has_cut_quotes(line, separator)) {
			doubt(doubts, DOUBT_QUOTED_SEPARATOR, line.data);
			return;
		}
		lines = span_between(span_end(line) + 1, span_end(lines));
	}
}

static bool is_first_block(const Block *block)
{
	const Input *input = block->input;
	if (input->share_start > 0)
		return false;
	if (!dialect.has_header)
		return block->before == dialect.title_lines;
	return block->before + 1 ==
	       input->header_line + count_byte(buffer_span(&input->header), '\n');
}

/* Adds the first record, less what it has in quotes. */
static void add_unquoted(Buffer *to, Span records)
{
	bool is_quoted = false;
	for (size_t i = 0; i < records.size && (is_quoted || records.data[i] != '\n'); i++) {
		is_quoted ^= records.data[i] == '"';
		if (!is_quoted)
			buffer_add_byte(to, records.data[i]);
	}
}

/* Whether it has no separator, or only commas that may well be decimal ones. */
static bool lacks_separator(Span line)
{
	const char *separator = dialect.separator.size > 0 ? dialect.separator.data : "\t";
	for (size_t i = 0; i < line.size; i++)
		if (line.data[i] == *separator &&
		    !(*separator == ',' && i > 0 && i + 1 < line.size &&
		      is_digit(line.data[i - 1]) && is_digit(line.data[i + 1])))
			return false;
	return true;
}

void doubt_separator(const Block *raw, bool picks_fields)
{
	const Input *input = raw->input;
	if (!is_first_block(raw) ||
	    (dialect.separator.size == 0 && !(picks_fields && is_named_csv(input))))
		return;
	Buffer line = {0};
	Span records = dialect.has_header ? buffer_span(&input->header) : raw->text;
	add_unquoted(&line, records);
	const Span first = span_cut(&records, '\n');
	const bool is_suspect =
		!is_json(first) && !is_web_log(first) && lacks_separator(buffer_span(&line));
	const char *cure = is_suspect ? separator_cure(buffer_span(&line)) : NULL;
	if (cure)
		warn_once("separator", "%s:%" PRIu64 ": the separator seems wrong; %s", input->name,
		          dialect.has_header ? input->header_line : raw->before + 1, cure);
	buffer_free(&line);
}
