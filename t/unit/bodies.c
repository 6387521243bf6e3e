/* Holds the grid and the column reader against a plain reading, with and without AVX-512. */
#include "base/cpu.h"
#include "group/column.h"

#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 60000, ROUNDS = 60 };

static char text[SIZE + PADDING];
static Decimal numbers[SIZE];

static uint32_t pick(size_t count)
{
	static uint64_t state = 1;
	state = state * 48271 % 2147483647;
	return (uint32_t)(state % count);
}

/* The grid's only need from the rest of the library. */
void *grow(void *array, size_t *capacity, size_t needed, size_t size)
{
	void *grown = needed > *capacity ? realloc(array, (*capacity = 2 * needed) * size) : array;
	if (!grown)
		abort();
	return grown;
}

static bool grid_is_right(const Grid *grid, Span rest)
{
	size_t row = 0;
	for (; rest.size > 0 && row < grid->rows; row++) {
		Span line = span_cut(&rest, '\n');
		size_t field = 0;
		for (bool more = true; more; field++) {
			more = span_has(line, '\t');
			const Span wanted = span_cut(&line, '\t');
			if (field == grid_width(grid, row) ||
			    !span_equal(grid_field(grid, row, field), wanted))
				return false;
		}
		if (field != grid_width(grid, row))
			return false;
	}
	return rest.size == 0 && row == grid->rows;
}

static Decimal plain_number(Span field)
{
	const bool negative = field.size > 0 && field.data[0] == '-';
	size_t digits = 0, points = 0, places = 0;
	int64_t value = 0;
	for (size_t i = negative; i < field.size && field.size <= 16; i++) {
		if (field.data[i] == '.') {
			points++;
			continue;
		}
		if (!is_digit(field.data[i]))
			return NO_DECIMAL;
		value = value * 10 + (field.data[i] - '0');
		digits++;
		places += points;
	}
	return digits > 0 && points < 2 ? narrow_decimal(negative ? -value : value, places)
	                                : NO_DECIMAL;
}

static bool column_is_right(const Grid *grid)
{
	bool are_all = true;
	const bool claimed = read_short_numbers(grid, 0, numbers);
	for (size_t row = 0; row < grid->rows; row++) {
		const Span field = grid_field(grid, row, 0);
		/* A reader may leave a number that fills two words to the slow path. */
		if (field.size != 17 && numbers[row] != plain_number(field))
			return false;
		are_all &= numbers[row] != NO_DECIMAL;
	}
	return claimed == are_all;
}

int main(void)
{
	static const char *const alphabets[] = {
		"0123456789012345678..--\n\n\n\n\t/:x\xb0", "\t\n", "9\t\t\t\t\t\t\t\t\t\t\t\t\t\n",
		"\n", "01234567890123456789012345678901234567890123456789...-\n\n\n\n\n:"};
	Grid grid = {0};
	for (size_t round = 0; round < ROUNDS; round++) {
		const char *alphabet = alphabets[round % 8 < COUNT_OF(alphabets) ? round % 8 : 0];
		const Span lines = {text, 1 + pick(SIZE)};
		for (size_t i = 0; i < sizeof text; i++)
			text[i] = alphabet[pick(strlen(alphabet))];
		text[lines.size - 1] = '\n';
		cpu_detect();
		for (size_t body = 0; body < 2; body++, has_avx512 = false) {
			grid_index(&grid, lines, '\t');
			if (!grid_is_right(&grid, lines) || !column_is_right(&grid))
				return printf("round %zu, AVX-512 %d\n", round, has_avx512) != 0;
		}
	}
	grid_free(&grid);
	return 0;
}
