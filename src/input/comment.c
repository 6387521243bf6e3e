#include "input/comment.h"

#include "base/scan.h"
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
	uint64_t after_end = 1;
	for (size_t at = 0; at < limit; at += SCAN_WIDTH) {
		const char *chunk = lines.data + at;
		const uint64_t ends = byte_mask(chunk, '\n');
		const uint64_t leads = byte_mask(chunk, dialect->comment.data[0]) |
		                       byte_mask(chunk, UTF8_BOM.data[0]);
		uint64_t starts = mask_within((ends << 1 | after_end) & leads, limit - at);
		for (; starts; starts &= starts - 1)
			if (is_comment(dialect, span_after(lines, at + lowest_bit(starts))))
				return at + lowest_bit(starts);
		after_end = ends >> (SCAN_WIDTH - 1);
	}
	return limit;
}

size_t uncommented_size(const Dialect *dialect, Span records)
{
	const size_t offset = comment_offset(dialect, records, records.size);
	if (offset == 0 || offset == records.size || !dialect->format->records_size)
		return offset;
	return dialect->format->records_size(dialect, records, offset, true);
}
