/* Exact decimal arithmetic on numbers too long for a machine word. Results may alias operands. */
#ifndef MR_NUMBER_WIDE_H
#define MR_NUMBER_WIDE_H

#include "base/buffer.h"

enum {
	/* What a quotient or a root is rounded to, unless its whole part is longer. */
	SIGNIFICANT_DIGITS = 15,
	LIMB_DIGITS = 9,
	LIMB_BASE = 1000000000,
	/* As long as a sum of squares of any input. */
	WIDE_INPUT_DIGITS = 8200,
	/* Enough for the cube of such a sum, or for the square of any number that long. */
	WIDE_LIMBS = 4 * (WIDE_INPUT_DIGITS / LIMB_DIGITS + 16),
};

/*
 * The sum of limbs[i] * LIMB_BASE^(i + exponent). Neither end limb is 0, so zero has none.
 * Only `count` limbs are ever set or read: copy one with wide_copy.
 */
typedef struct {
	int32_t exponent;
	int32_t count;
	bool negative;
	uint32_t limbs[WIDE_LIMBS];
} Wide;

typedef enum { ROUND_HALF_EVEN, ROUND_HALF_AWAY, ROUND_FLOOR, ROUND_CEILING } Rounding;

/*
 * Whether a number that loses digits moves away from zero. `order` compares what it loses, which
 * is not 0, with half of its last place.
 */
static inline bool rounds_away(Rounding rounding, bool negative, int order, bool is_odd)
{
	if (rounding == ROUND_FLOOR || rounding == ROUND_CEILING)
		return negative == (rounding == ROUND_FLOOR);
	return order + (rounding == ROUND_HALF_AWAY || is_odd) > 0;
}

/* mantissa * 10^power */
void wide_set(Wide *to, int64_t mantissa, int32_t power);
/* The digits of `whole`, a point, those of `fraction`, all times 10^power. */
void wide_set_digits(Wide *to, bool negative, Span whole, Span fraction, int32_t power);
void wide_copy(Wide *to, const Wide *from);

int wide_compare(const Wide *a, const Wide *b);
void wide_add(Wide *sum, const Wide *a, const Wide *b);
void wide_subtract(Wide *difference, const Wide *a, const Wide *b);
void wide_multiply(Wide *product, const Wide *a, const Wide *b);
void wide_scale(Wide *number, int64_t factor);

/*
 * Divides by a * b, each from 1 to 10^18, and keeps enough digits for wide_format_rounded and
 * wide_root. Returns whether something was cut off.
 */
bool wide_divide(Wide *number, uint64_t a, uint64_t b);
/* Takes the square root of a positive number or zero; returns whether something was cut off. */
bool wide_root(Wide *number);

/* Rounds to a multiple of 10^last. */
void wide_round(Wide *number, int32_t last, Rounding rounding);
/*
 * Divides `rest` by any number but zero, toward zero and down to the digit of 10^last, and leaves
 * the remainder there. Here the three must be different objects.
 */
void wide_divide_down_to(Wide *quotient, Wide *rest, const Wide *divisor, int32_t last);
/* a / b, rounded as by wide_format_rounded. `b` is not zero, and is not `quotient`. */
void wide_quotient(Wide *quotient, const Wide *a, const Wide *b);

/* How many digits it prints with: after the point, and in all. */
int32_t wide_places(const Wide *number);
int32_t wide_digits(const Wide *number);
/* Its digits without the point; false if there are more than `most_digits`, which is 18 at most. */
bool wide_mantissa(const Wide *number, int32_t most_digits, int64_t *mantissa);

/* With no exponent and no trailing zeros. `to` is padded room for wide_digits + 2 bytes. */
char *wide_write(char *to, const Wide *number);
void wide_format(Buffer *to, const Wide *number);
/*
 * Rounds to 15 significant digits or to a whole number, whichever keeps more; a tie goes to the
 * even digit. `cut_off` says that the true value is a little further from zero.
 */
void wide_format_rounded(Buffer *to, const Wide *number, bool cut_off);
/* The square root of a / b with that sign, so rounded. `a` is not negative, and `b` is positive. */
void wide_format_root(Buffer *to, bool negative, const Wide *a, const Wide *b);

#endif
