#include "map/columns.h"

#include "base/message.h"
#include "base/utf8.h"
#include "input/hints.h"
#include "map/decode.h"

#include <inttypes.h>

enum { MOST_LISTED = 40 };

typedef struct {
	size_t count;
	size_t fields[2]; /* the first ones, from 0 */
} Namesakes;

static Namesakes columns_named(Span name, Span header)
{
	Namesakes found = {0};
	Buffer wanted = {0}, column = {0};
	utf8_add_lower(&wanted, unpadded(name));
	for (size_t field = 0; header.size > 0; field++) {
		column.size = 0;
		utf8_add_lower(&column, unpadded(span_cut(&header, '\t')));
		if (!span_equal(buffer_span(&column), buffer_span(&wanted)))
			continue;
		if (found.count < COUNT_OF(found.fields))
			found.fields[found.count] = field;
		found.count++;
	}
	buffer_free(&wanted);
	buffer_free(&column);
	return found;
}

static void list_names(Buffer *to, Span header)
{
	size_t count = 0;
	while (header.size > 0) {
		const Span name = unpadded(span_cut(&header, '\t'));
		if (name.size > 0 && ++count <= MOST_LISTED)
			buffer_format(to, "%s'%s'", count > 1 ? ", " : "", excerpt(name));
	}
	if (count > MOST_LISTED)
		buffer_format(to, " and %zu more", count - MOST_LISTED);
}

static bool is_utf8(Span text)
{
	while (text.size > 0)
		if (utf8_take(&text) == UTF8_INVALID)
			return false;
	return true;
}

static bool is_mentioned(Span name, Span header)
{
	name = unpadded(name);
	for (size_t at = 0; at + name.size <= header.size; at++)
		if (span_equal_folded((Span){header.data + at, name.size}, name))
			return true;
	return false;
}

/* For a header that was read as one column. */
static const char *splitting_cure(Span line)
{
	if (separator_cure(line))
		return separator_cure(line);
	return span_has(span_trim(line), ' ') ? "the line has spaces: read it with mr-map -w"
	                                      : NULL;
}

static void add_cure(Buffer *to, Span name, Span header, const Input *input)
{
	const Span line = {input->header.data, input->header.size - 1};
	const bool is_one_column = !span_has(header, '\t');
	const bool has_gaps = span_starts_with(header, span_of("\t")) ||
	                      span_find(header, span_of("\t\t")) ||
	                      (header.size > 0 && span_end(header)[-1] == '\t');
	if (!is_utf8(line))
		buffer_add_text(to, "; the header is not UTF-8: name its encoding, as in "
		                    "--encoding WINDOWS-1252");
	else if (format_cure(line))
		buffer_format(to, "; %s", format_cure(line));
	else if (is_web_log(line))
		buffer_add_text(to, "; a web log has no header: choose its fields by number");
	else if (is_one_column && is_mentioned(name, header) && splitting_cure(line))
		buffer_format(to, "; %s", splitting_cure(line));
	else if (!dialect.is_csv && span_has(header, '"'))
		buffer_add_text(
			to, "; for quoted fields, use --csv, with -t if need be ('\\t' is a tab)");
	else if (is_one_column || has_gaps)
		buffer_format(to, "; if it is a title, use --skip-lines %" PRIu64,
		              input->header_line);
	if (is_one_column && !is_mentioned(name, header) && separator_cure(line))
		buffer_format(to, "; %s", separator_cure(line));
}

static _Noreturn void fail_unknown(Span name, Span header, const Input *input)
{
	Buffer known = {0};
	list_names(&known, header);
	add_cure(&known, name, header, input);
	fail_data("%s:%" PRIu64 ": no column '%s'; the header has %s", input->name,
	          input->header_line, excerpt(name), buffer_text(&known));
}

FieldItem column_locate(FieldItem item, const Input *input)
{
	Buffer line = {0};
	const Span header = decode_header(input, &line);
	/* What looks like a range of characters may be the end of a name. */
	Namesakes found = columns_named(item.spelling, header);
	if (found.count > 0)
		item.characters = (Range){0, 0};
	else
		found = columns_named(item.text, header);
	if (found.count == 0)
		fail_unknown(item.text, header, input);
	buffer_free(&line);
	if (found.count > 1)
		fail_data("%s:%" PRIu64
		          ": the name '%s' is ambiguous: columns %zu and %zu have it; "
		          "choose one by number",
		          input->name, input->header_line, excerpt(item.text), found.fields[0] + 1,
		          found.fields[1] + 1);
	item.fields = (Range){found.fields[0], found.fields[0] + 1};
	return item;
}

static void compare_names(const Input *input, const Input *first, const Buffer names[2],
                          Range fields)
{
	Span own = buffer_span(&names[0]), model = buffer_span(&names[1]);
	for (size_t field = 0; field < fields.end && own.size + model.size > 0; field++) {
		const Span name = span_cut(&own, '\t'), wanted = span_cut(&model, '\t');
		if (field >= fields.first && !span_equal(name, wanted))
			warn_once("headers",
			          "%s:%" PRIu64
			          ": the headers differ: column %zu is '%s' here and '%s' in %s; "
			          "choose columns by name, as in mr-map -H fields NAME,NAME",
			          input->name, input->header_line, field + 1, excerpt(name),
			          excerpt(wanted), first->name);
	}
}

void columns_compare(const Input *input, const Input *first, Range fields)
{
	if (span_equal(buffer_span(&input->header), buffer_span(&first->header)))
		return;
	Buffer line = {0}, names[2] = {{0}};
	header_add_names(&names[0], decode_header(input, &line));
	header_add_names(&names[1], decode_header(first, &line));
	compare_names(input, first, names, fields);
	buffer_free(&line);
	buffer_free(&names[0]);
	buffer_free(&names[1]);
}

void columns_compare_all(const void *plan, const Input *input, const Input *first)
{
	(void)plan;
	columns_compare(input, first, (Range){0, SIZE_MAX});
}

void columns_doubt_quotes(const Input *input)
{
	/* With no uncounted lines, as the header's number is from the file's start. */
	Input whole = {.name = input->name};
	const Block block = {.text = buffer_span(&input->header),
	                     .input = &whole,
	                     .before = input->header_line - 1};
	Doubts doubts = {0};
	if (dialect.is_csv)
		doubt_quotes(&doubts, (Span){block.text.data, block.text.size - 1});
	doubt_unread_quotes(&doubts, block.text);
	doubts_tell(&doubts, &block);
}
