#include "map/doubts.h"

#include "base/message.h"
#include "base/scan.h"
#include "record/bad.h"

#include <inttypes.h>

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

static bool is_named_csv(const Input *input)
{
	Span name = span_of(input->path);
	const Span suffix = span_of(".csv");
	if (input->decompressor)
		name = span_between(name.data, strrchr(name.data, '.'));
	return name.size >= suffix.size &&
	       span_equal_folded(span_after(name, name.size - suffix.size), suffix);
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

/* Whether, under -t alone, a field opens with a quote that it does not close. */
static bool has_unread_quotes(Span lines)
{
	if (dialect.is_csv || dialect.separator.size != 1)
		return false;
	while (lines.size > 0) {
		for (Span line = span_cut(&lines, '\n');
		     span_has(line, dialect.separator.data[0]);) {
			const Span field = span_cut(&line, dialect.separator.data[0]);
			if (field.size > 0 && field.data[0] == '"' &&
			    count_byte(field, '"') % 2 == 1 && span_has(line, '"'))
				return true;
		}
	}
	return false;
}

void doubt_separator(const Block *raw, bool picks_fields)
{
	const Input *input = raw->input;
	if (is_first_block(raw) && has_unread_quotes(raw->text))
		warn_once("separator", "%s: a quoted field seems to hold the separator; add --csv",
		          input->name);
	if (!is_first_block(raw) ||
	    (dialect.separator.size == 0 && !(picks_fields && is_named_csv(input))))
		return;
	Buffer line = {0};
	add_unquoted(&line, dialect.has_header ? buffer_span(&input->header) : raw->text);
	const char *cure =
		lacks_separator(buffer_span(&line)) ? separator_cure(buffer_span(&line)) : NULL;
	if (cure)
		warn_once("separator", "%s:%" PRIu64 ": the separator seems wrong; %s", input->name,
		          dialect.has_header ? input->header_line : raw->before + 1, cure);
	buffer_free(&line);
}
