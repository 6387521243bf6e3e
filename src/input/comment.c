#include "input/comment.h"

#include "base/utf8.h"

bool is_comment(const Dialect *dialect, Span lines)
{
	if (dialect->comment.size == 0 || lines.size == 0)
		return false;
	const char *start =
		dialect->line_boms == BOM_IS_DROPPED ? past_boms(lines.data) : lines.data;
	return span_starts_with(span_between(start, span_end(lines)), dialect->comment);
}

size_t comment_offset(const Dialect *dialect, Span lines, size_t limit)
{
	if (dialect->comment.size == 0)
		return limit;
	Span rest = lines;
	while (lines.size - rest.size < limit && !is_comment(dialect, rest))
		(void)span_cut(&rest, '\n');
	return min_size(lines.size - rest.size, limit);
}

size_t uncommented_size(const Dialect *dialect, Span records)
{
	const size_t offset = comment_offset(dialect, records, records.size);
	if (offset == 0 || offset == records.size || !dialect->format->records_size)
		return offset;
	return dialect->format->records_size(dialect, records, offset, true);
}
