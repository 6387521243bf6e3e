/* Fields with a separator between them, a tab by default, or runs of blanks. Nothing quotes. */
#include "input/format.h"

#include "base/scan.h"

static void trim(Fields *fields, Span *texts, size_t count)
{
	(void)fields;
	for (size_t i = 0; i < count; i++)
		texts[i] = span_trim(texts[i]);
}

static const char *split_at_separators(Fields *fields, Span record)
{
	const Span given = fields->dialect->separator;
	const Span separator = given.size > 0 ? given : span_of("\t");
	const char *start = record.data, *const end = span_end(record);
	for (const char *chunk = start; chunk < end; chunk += SCAN_WIDTH) {
		uint64_t stops =
			mask_within(byte_mask(chunk, separator.data[0]), (size_t)(end - chunk));
		for (; stops; stops &= stops - 1) {
			const char *at = chunk + lowest_bit(stops);
			if (at >= start && span_starts_with(span_between(at, end), separator)) {
				fields_add(fields, span_between(start, at));
				start = at + separator.size;
			}
		}
	}
	fields_add(fields, span_between(start, end));
	if (fields->dialect->trims)
		trim(fields, fields->items, fields->count);
	return NULL;
}

static size_t index_separators(Fields *fields, Span records)
{
	if (fields->dialect->separator.size > 1)
		return 0;
	fields->is_quoted = fields->dialect->trims;
	grid_index(&fields->grid, records, separator_byte(fields->dialect));
	return records.size;
}

const Format delimited_format = {
	.split = split_at_separators, .index = index_separators, .unquote = trim};

static const char *split_at_blanks(Fields *fields, Span record)
{
	const char *start = NULL;
	uint64_t carry = 0;
	for (size_t at = 0; at <= record.size; at += SCAN_WIDTH) {
		const char *chunk = record.data + at;
		const uint64_t filled = mask_within(
			~(byte_mask(chunk, ' ') | byte_mask(chunk, '\t')), record.size - at);
		for (uint64_t edges = filled ^ (filled << 1 | carry); edges; edges &= edges - 1) {
			const char *edge = chunk + lowest_bit(edges);
			if (start)
				fields_add(fields, span_between(start, edge));
			start = start ? NULL : edge;
		}
		carry = filled >> (SCAN_WIDTH - 1);
	}
	return NULL;
}

const Format blanks_format = {.split = split_at_blanks};
