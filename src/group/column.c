#include "group/column.h"

#include "number/many.h"

#ifdef has_lanes
/* Returns whether each of the rows has a number. */
ALWAYS_INLINE bool read_batch(const Grid *grid, size_t first, size_t field, bool are_long,
                              Decimal *numbers)
{
	NumberWords words;
#pragma GCC unroll 4
	for (size_t i = 0; i < NUMBER_BATCH; i++)
		load_number_words(&words, i, grid_field(grid, first + i, field), are_long);
	return parse_number_words(&words, NUMBER_BATCH, are_long, numbers + first);
}

/* Reads a word of each field until that fails, and then two. Returns how many rows it has read. */
static size_t read_in_eights(const Grid *grid, size_t field, Decimal *numbers, bool *are_all)
{
	const Grid own = *grid;
	size_t row = 0;
	while (row + NUMBER_BATCH <= own.rows && read_batch(&own, row, field, false, numbers))
		row += NUMBER_BATCH;
	for (; row + NUMBER_BATCH <= own.rows; row += NUMBER_BATCH)
		*are_all &= read_batch(&own, row, field, true, numbers);
	return row;
}
#endif

/* Tries again at the rows with no number, if they are long. Returns whether all have one now. */
static bool read_longer(const Grid *grid, size_t field, Decimal *numbers)
{
	const Grid own = *grid;
	bool are_all = true;
	for (size_t row = 0; row < own.rows;) {
		Span texts[LONG_BATCH];
		Decimal found[LONG_BATCH];
		uint32_t places[LONG_BATCH] = {0};
		size_t count = 0;
		for (; row < own.rows && count < LONG_BATCH; row++) {
			const bool lacks = numbers[row] == NO_DECIMAL;
			texts[count] = grid_field(&own, row, field);
			places[count] = (uint32_t)row;
			are_all &= !lacks | (texts[count].size > 16);
			count += lacks & (texts[count].size > 16);
		}
		decimals_parse_long(texts, count, found);
		for (size_t i = 0; i < count; i++) {
			numbers[places[i]] = found[i];
			are_all &= found[i] != NO_DECIMAL;
		}
	}
	return are_all;
}

bool read_short_numbers(const Grid *grid, size_t field, Decimal *numbers)
{
	const Grid own = *grid;
	bool are_all = true;
	size_t row = 0;
#ifdef has_lanes
	if (has_lanes)
		row = read_in_eights(grid, field, numbers, &are_all);
#endif
	for (; row < own.rows; row++) {
		numbers[row] = decimal_parse_short(grid_field(&own, row, field));
		are_all &= numbers[row] != NO_DECIMAL;
	}
	return are_all || read_longer(grid, field, numbers);
}
