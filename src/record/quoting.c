#include "record/quoting.h"

#include "base/scan.h"

const char *closing_quote(const char *opening, const char *end)
{
	for (const char *quote = opening + 1; (quote = memchr(quote, '"', (size_t)(end - quote)));
	     quote += 2)
		if (quote[1] != '"')
			return quote;
	return NULL;
}

bool closes_field(const char *closing, char separator)
{
	const char *next = closing + 1;
	if (*next == separator)
		return true;
	while (*next == '\r')
		next++;
	return *next == '\n';
}

/* The next quote that opens a field, or `end`. */
static const char *opening_quote(const char *start, const char *from, const char *end,
                                 char separator)
{
	for (const char *quote = from; (quote = memchr(quote, '"', (size_t)(end - quote))); quote++)
		if (quote == start || quote[-1] == separator || quote[-1] == '\n')
			return quote;
	return end;
}

size_t csv_records_size(Span lines, size_t target, char separator, bool is_final)
{
	const char *const end = span_end(lines);
	const char *const goal = lines.data + min_size(max_size(target, 1) - 1, lines.size);
	const char *record_end = lines.data;
	for (const char *at = lines.data; at < end;) {
		/* Up to the next quoted field, every LF ends a record. */
		const char *opening = opening_quote(lines.data, at, end, separator);
		const char *from = at > goal ? at : goal;
		const char *reached =
			from < opening ? memchr(from, '\n', (size_t)(opening - from)) : NULL;
		if (reached)
			return (size_t)(reached + 1 - lines.data);
		const size_t ended = whole_lines_size(span_between(at, opening));
		record_end = ended ? at + ended : record_end;
		const char *closing = opening < end ? closing_quote(opening, end) : NULL;
		if (opening == end || (!closing && !is_final))
			break;
		at = closing && closes_field(closing, separator)
		             ? closing + 1
		             : memchr(opening, '\n', (size_t)(end - opening));
	}
	return (size_t)(record_end - lines.data);
}
