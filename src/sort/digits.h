/*
 * What the two halves of the radix sort share. A digit is made of only those prefix bits that
 * differ among the entries at hand, so text from a small alphabet needs few passes.
 */
#ifndef MR_SORT_DIGITS_H
#define MR_SORT_DIGITS_H

#include "sort/batch.h"

enum { DIGIT_RUNS = 4, MOST_DIGIT_BITS = 12, MOST_BUCKETS = 1 << MOST_DIGIT_BITS };

typedef struct {
	uint32_t shifts[DIGIT_RUNS];
	uint32_t masks[DIGIT_RUNS];
	size_t buckets;
} Digit;

/* Makes a digit of up to `bits` of the highest bits in `differing`, and clears them there. */
Digit digit_take(uint64_t *differing, uint32_t bits);

ALWAYS_INLINE size_t digit_of(const Digit *digit, uint64_t prefix)
{
	return (size_t)((prefix >> digit->shifts[0] & digit->masks[0]) |
	                (prefix >> digit->shifts[1] & digit->masks[1]) |
	                (prefix >> digit->shifts[2] & digit->masks[2]) |
	                (prefix >> digit->shifts[3] & digit->masks[3]));
}

/* Sets `counts` to the size of each bucket. */
void digit_count(Digit digit, const Entry *entries, size_t count, uint32_t *counts);
/* Moves each entry to the place that `places` holds for its bucket, and advances that. */
void digit_scatter(Digit digit, const Entry *entries, size_t count, uint32_t *places, Entry *to);

/* The bits in which any prefix differs from `model`. */
uint64_t differing_bits(const Entry *entries, size_t count, uint64_t model);
/* How many bytes all keys share with `model` from `depth` on; 0 if not a whole prefix's worth. */
size_t shared_bytes(Items items, const Entry *entries, size_t count, Span model, size_t depth);
/* Loads the prefixes that start `depth` bytes into the keys. */
void load_prefixes(Items items, Entry *entries, size_t count, size_t depth);

static inline uint32_t bit_length(size_t number)
{
	return 64 - (uint32_t)__builtin_clzll(number | 1);
}

#endif
