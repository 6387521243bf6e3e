/* Fields with a separator between them, a tab by default, or runs of blanks. Nothing quotes. */
#include "input/format.h"

#include "field/indexing.h"

static void trim(Fields *fields, Span *texts, size_t count)
{
	(void)fields;
	for (size_t i = 0; i < count; i++)
		if (texts[i].size > 0 &&
		    (is_blank(texts[i].data[0]) || is_blank(span_end(texts[i])[-1])))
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

/* The last blank between two words is their separator. The others stay, and are trimmed later. */
ALWAYS_INLINE size_t index_blanks_at(VectorLevel level, Fields *fields, Span records)
{
	GridBuilder builder = grid_begin(&fields->grid, records.data);
	uint64_t is_before_words = 1;
	for (size_t at = 0; at < records.size; at += SCAN_WIDTH) {
		const char *chunk = records.data + at;
		const uint64_t blanks =
			byte_mask_at(level, chunk, ' ') | byte_mask_at(level, chunk, '\t');
		const uint64_t line_ends = byte_mask_at(level, chunk, '\n');
		const uint64_t goes_on = !is_blank(chunk[SCAN_WIDTH]) & (chunk[SCAN_WIDTH] != '\n');
		const uint64_t before_words =
			~(blanks | line_ends) >> 1 | goes_on << (SCAN_WIDTH - 1);
		/* The carry of an addition clears the blanks that start a line. */
		const uint64_t inner = blanks & (blanks + (line_ends << 1 | is_before_words));
		is_before_words = (line_ends | (blanks & ~inner)) >> (SCAN_WIDTH - 1);
		const uint64_t within = mask_within(UINT64_MAX, records.size - at);
		grid_add_chunk_at(level, &builder, at, inner & before_words & within,
		                  line_ends & within);
	}
	fields->is_quoted = true;
	return grid_end(builder);
}

AT_EACH_LEVEL(size_t, index_blanks, (Fields * fields, Span records), fields, records)

const Format blanks_format = {.split = split_at_blanks, .index = index_blanks, .unquote = trim};
