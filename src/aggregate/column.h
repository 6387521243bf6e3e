/* Reading a whole column of short numbers at once. */
#ifndef MR_AGGREGATE_COLUMN_H
#define MR_AGGREGATE_COLUMN_H

#include "number/decimal.h"
#include "record/grid.h"

/*
 * Every row must have the field. Sets numbers[row] to what decimal_parse_short gives, or to
 * NO_DECIMAL; returns whether none is NO_DECIMAL.
 */
bool read_short_numbers(const Grid *grid, size_t field, Decimal *numbers);

#endif
