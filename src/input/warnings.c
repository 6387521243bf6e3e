#include "input/warnings.h"

#include "base/message.h"
#include "base/utf8.h"
#include "input/comment.h"
#include "input/csv.h"
#include "input/hints.h"

#include <inttypes.h>

static const struct {
	const char *topic;
	const char *text;
} texts[WARN_COUNT] = {
	[WARN_QUOTED_SEPARATOR] = {"quoted-separator",
                                   "a quoted field seems to hold the separator; add --csv"},
	[WARN_PADDED_QUOTES] = {"padded-quotes", PADDED_QUOTES_HINT},
	[WARN_ESCAPED_QUOTES] = {"escaped-quotes", ESCAPED_QUOTES_HINT},
	[WARN_WIDE_ROW] = {"wide-row",
                           "the row has more fields than the header, so the names may not fit; "
                           "mend the header, or give --skip-lines 1 in place of -H and choose "
                           "fields by number"},
	[WARN_SHUFFLED_HEADER] =
		{"shuffled-header",
                 "the row has the header's names in another order, and is read as a record; "
                 "if files were joined, name them one by one and choose fields by name"},
	[WARN_EMPTY_FIELD] =
		{"empty-field",
                 "the only field is empty, so empty lines were printed, which are no records "
                 "to mr-reduce; add ,=1 to the list to keep them"},
	[WARN_EMPTY_GROUP] =
		{"empty-group",
                 "the only group is empty, so empty lines were printed, which are no records "
                 "to mr-reduce; end the expression with () to keep them, as ,=1 does for fields"},
	[WARN_EMPTY_VALUE] =
		{"empty-value",
                 "the only value is empty, so empty lines were printed, which are no records "
                 "to mr-reduce; add ,1 to the list to keep them"},
};

bool is_warned(Warning kind)
{
	return has_warned(texts[kind].topic);
}

void warnings_give(const Warnings *warnings, const Block *block)
{
	for (Warning kind = 0; kind < WARN_COUNT; kind++) {
		const bool is_idle = block->input->dialect->has_empty_records &&
		                     (kind == WARN_EMPTY_FIELD || kind == WARN_EMPTY_GROUP ||
		                      kind == WARN_EMPTY_VALUE);
		if (warnings->records[kind] && !is_idle && !is_warned(kind))
			warn_once(texts[kind].topic, "%s: %s",
			          block_place(block, warnings->records[kind]), texts[kind].text);
	}
}

void suspect_quotes(Warnings *warnings, const Dialect *dialect, Span record)
{
	const QuoteHabit habit = is_csv(dialect) ? quote_habit(dialect, record) : QUOTES_USUAL;
	if (habit != QUOTES_USUAL && !is_json(record))
		warning_note(warnings,
		             habit == QUOTES_PADDED ? WARN_PADDED_QUOTES : WARN_ESCAPED_QUOTES,
		             record);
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

void suspect_unread_quotes(Warnings *warnings, const Dialect *dialect, Span lines)
{
	if (is_csv(dialect) || dialect->separator.size != 1 || is_warned(WARN_QUOTED_SEPARATOR))
		return;
	const char separator = separator_byte(dialect);
	for (Span line; (line = find_open_quote(lines, separator)).size > 0;) {
		/* One such line speaks for its neighbours. */
		if (is_json(line) || (separator == ' ' && is_web_log(line)))
			return;
		if (has_cut_quotes(line, separator)) {
			warning_note(warnings, WARN_QUOTED_SEPARATOR, line);
			return;
		}
		lines = span_between(span_end(line) + 1, span_end(lines));
	}
}

void warn_of_header_quotes(const Input *input)
{
	/* With no uncounted lines, as the header's number is from the file's start. */
	Input whole = {.name = input->name, .dialect = input->dialect};
	const Block block = {.text = buffer_span(&input->header),
	                     .input = &whole,
	                     .before = input->header_line - 1};
	Warnings warnings = {0};
	suspect_quotes(&warnings, input->dialect, (Span){block.text.data, block.text.size - 1});
	suspect_unread_quotes(&warnings, input->dialect, block.text);
	warnings_give(&warnings, &block);
}

void warn_of_idle_header(const Input *input)
{
	const Span line = {input->header.data, input->header.size - 1};
	if (names_own_fields(input->dialect) && (is_json(line) || is_logfmt(line)))
		warn_once("idle-header",
		          "%s:%" PRIu64
		          ": -H passed over what seems to be a record; %s needs no header",
		          input->name, input->header_line, input->dialect->format->picker->option);
}

static bool is_named_csv(const Input *input)
{
	Span name = span_of(input->name);
	const Span suffix = span_of(".csv");
	if (decompressor_for(name))
		name = span_between(name.data, strrchr(name.data, '.'));
	return name.size >= suffix.size &&
	       span_equal_folded(span_after(name, name.size - suffix.size), suffix);
}

static bool is_first_block(const Block *block)
{
	const Dialect *dialect = block->input->dialect;
	const Input *input = block->input;
	if (input->share_start > 0)
		return false;
	if (!dialect->has_header)
		return block->before == dialect->title_lines;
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
static bool lacks_separator(Span line, char separator)
{
	for (size_t i = 0; i < line.size; i++)
		if (line.data[i] == separator &&
		    !(separator == ',' && i > 0 && i + 1 < line.size &&
		      is_digit(line.data[i - 1]) && is_digit(line.data[i + 1])))
			return false;
	return true;
}

void warn_of_separator(const Block *raw, bool picks_fields)
{
	const Dialect *dialect = raw->input->dialect;
	const Input *input = raw->input;
	if (!is_first_block(raw) ||
	    (dialect->separator.size == 0 && !(picks_fields && is_named_csv(input))))
		return;
	Buffer line = {0};
	Span records = dialect->has_header ? buffer_span(&input->header) : raw->text;
	uint64_t number = dialect->has_header ? input->header_line : raw->before + 1;
	for (; is_comment(dialect, records); number++)
		(void)span_cut(&records, '\n');
	add_unquoted(&line, records);
	const Span first = span_cut(&records, '\n');
	const bool is_suspect = !is_json(first) && !is_web_log(first) &&
	                        lacks_separator(buffer_span(&line), separator_byte(dialect));
	const char *cure = is_suspect ? separator_hint(dialect, buffer_span(&line)) : NULL;
	if (cure)
		warn_once("separator", "%s:%" PRIu64 ": the separator seems wrong; %s", input->name,
		          number, cure);
	buffer_free(&line);
}

void warn_of_csv_file(const Block *block)
{
	Input *input = block->input;
	if (!dialect_of(input)->keys_by_tabs || input->has_shown_separator || !is_named_csv(input))
		return;
	for (Span rest = block->text; rest.size > 0 && !input->has_shown_separator;) {
		const Span line = span_cut(&rest, '\n');
		const size_t commas = count_byte(line, ','), semicolons = count_byte(line, ';');
		input->has_shown_separator = span_has(line, '\t') || commas + semicolons > 0;
		if (input->has_shown_separator && !span_has(line, '\t'))
			warn_once(
				"csv-file",
				"%s: the line has no tab, so all of it is one field; read the file "
				"with mr-map --csv%s first",
				block_place(block, line.data),
				2 * semicolons > commas ? " -t ';'" : "");
	}
}

/* The first line that starts with one, or NULL. */
static const char *find_line_bom(Span lines)
{
	const char *const end = span_end(lines);
	const char *chunk = memchr(lines.data, UTF8_BOM.data[0], lines.size);
	/* Other characters share that byte, and are common in Chinese and Japanese. */
	for (; chunk && chunk < end; chunk += SCAN_WIDTH) {
		uint64_t leads = byte_mask(chunk, UTF8_BOM.data[0]);
		for (leads = mask_within(leads, (size_t)(end - chunk)); leads; leads &= leads - 1) {
			const char *at = chunk + lowest_bit(leads);
			if ((at == lines.data || at[-1] == '\n') && past_boms(at) != at)
				return at;
		}
	}
	return NULL;
}

static void drop_line_boms(Block *block, const char *bom)
{
	const char *const end = span_end(block->text);
	char *out = block->store.data + (bom - block->store.data);
	while (bom) {
		const char *kept = past_boms(bom);
		bom = find_line_bom(span_between(kept, end));
		const size_t size = (size_t)((bom ? bom : end) - kept);
		memmove(out, kept, size);
		out += size;
	}
	block->text = span_between(block->text.data, out);
}

bool has_line_bom(const Block *block)
{
	return dialect_of(block->input)->line_boms != BOM_IS_DATA && find_line_bom(block->text);
}

void settle_line_boms(Block *block)
{
	const BomRule rule = block->input ? block->input->dialect->line_boms : BOM_IS_DATA;
	const char *bom = rule != BOM_IS_DATA ? find_line_bom(block->text) : NULL;
	if (bom && rule == BOM_IS_DROPPED)
		drop_line_boms(block, bom);
	else if (bom && !has_warned("bom"))
		warn_once(
			"bom",
			"%s: the line starts with a byte order mark, which makes its key another; "
			"name joined files one by one, or read them with mr-map lines",
			block_place(block, bom));
}
