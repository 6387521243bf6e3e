/* Reading a whole column of short numbers at once. */
#ifndef MR_GROUP_COLUMN_H
#define MR_GROUP_COLUMN_H

#include "field/grid.h"
#include "number/decimal.h"

/*
 * Every row must have the field. Sets numbers[row] to what decimal_parse_short or
 * decimals_parse_long gives, or to NO_DECIMAL; returns whether none is NO_DECIMAL.
 */
bool read_short_numbers(const Grid *grid, size_t field, Decimal *numbers);

#endif
