/* The bodies of many.h for AVX2 and NEON: a number in each 64-bit lane. Call only if has_lanes. */
#ifndef MR_NUMBER_LANES_H
#define MR_NUMBER_LANES_H

#include "number/many.h"

#ifdef has_lanes
/* As parse_number_words. */
bool parse_in_lanes(const NumberWords *words, size_t count, bool are_long, Decimal *numbers);
/*
 * Prints each number in 16 bytes, with zeros around it that its span leaves out. Returns which
 * are left to do: those with no value, more than 14 digits or more than 7 places.
 */
unsigned print_in_lanes(const Decimal numbers[8], char room[8 * 16], Span texts[8]);
#endif

#endif
