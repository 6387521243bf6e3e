/* Quick ways past the bytes at which a step cannot lead to a match. Texts are padded. */
#ifndef MR_REGEX_SIEVE_H
#define MR_REGEX_SIEVE_H

#include "regex/nfa.h"

#if defined(__SSE2__) && !defined(MR_PORTABLE)
#include <emmintrin.h>
#endif

enum { BYTE_COUNT = 256, RANGE_COUNT = 4, BLOCK_SIZE = 16 };

/* Bit N of a byte's entry: whether the byte can be N places after a step, on a way to a match. */
typedef struct {
	uint8_t bits[BYTE_COUNT];
} Lookahead;

/* One for each step, to be freed. */
Lookahead *find_lookaheads(const Nfa *nfa);

/* Looks at two bytes. Past the end of the text, any answer that matters is true. */
static inline bool lookahead_allows(const Lookahead *ahead, const char *at)
{
	return ahead->bits[(uint8_t)at[0]] & ahead->bits[(uint8_t)at[1]] >> 1 & 1;
}

typedef struct {
	bool has[BYTE_COUNT];
	/* Ranges that cover it, and maybe more: a byte plus the bias is at most the limit. */
	int8_t biases[RANGE_COUNT][BLOCK_SIZE], limits[RANGE_COUNT][BLOCK_SIZE];
} ByteSet;

/* Call after filling `has`. */
void byte_set_finish(ByteSet *set);

/* A bit for each byte of a block that is in the set, and maybe for others. */
ALWAYS_INLINE unsigned byte_set_candidates(const ByteSet *set, const char *block)
{
#if defined(__SSE2__) && !defined(MR_PORTABLE)
	const __m128i bytes = _mm_loadu_si128((const void *)block);
	__m128i outside = _mm_set1_epi8(-1);
#pragma GCC unroll 4
	for (size_t i = 0; i < RANGE_COUNT; i++) {
		const __m128i sum =
			_mm_add_epi8(bytes, _mm_loadu_si128((const void *)set->biases[i]));
		outside = _mm_and_si128(
			outside,
			_mm_cmpgt_epi8(sum, _mm_loadu_si128((const void *)set->limits[i])));
	}
	return (unsigned)_mm_movemask_epi8(outside) ^ 0xffff;
#else
	unsigned mask = 0;
	for (size_t i = 0; i < BLOCK_SIZE; i++)
		mask |= (unsigned)set->has[(uint8_t)block[i]] << i;
	return mask;
#endif
}

/* The first byte that is in the set, or `end`. */
ALWAYS_INLINE const char *byte_set_find(const ByteSet *set, const char *at, const char *end)
{
	for (; at < end; at += BLOCK_SIZE) {
		for (unsigned mask = byte_set_candidates(set, at); mask; mask &= mask - 1) {
			const char *found = at + __builtin_ctz(mask);
			if (found >= end)
				return end;
			if (set->has[(uint8_t)*found])
				return found;
		}
	}
	return end;
}

/* Scans for the two rarest places of a lookahead, and then checks the others. */
typedef struct {
	const Lookahead *ahead;
	size_t length; /* of the part that rules anything out */
	size_t places[2];
	ByteSet sets[2];
} Sieve;

/* A guess at the share of a text's places that a lookahead allows. */
double lookahead_share(const Lookahead *ahead);
void sieve_init(Sieve *sieve, const Lookahead *ahead);

ALWAYS_INLINE bool sieve_passes(const Sieve *sieve, const char *at)
{
	unsigned passes = 1;
#pragma GCC unroll 8
	for (size_t i = 0; i < 8; i++)
		passes &= (unsigned)sieve->ahead->bits[(uint8_t)at[i]] >> i;
	return passes;
}

ALWAYS_INLINE unsigned sieve_candidates(const Sieve *sieve, const char *block)
{
	return byte_set_candidates(&sieve->sets[0], block + sieve->places[0]) &
	       byte_set_candidates(&sieve->sets[1], block + sieve->places[1]);
}

/* The first place from `at` to `end` that the lookahead allows, or NULL. */
ALWAYS_INLINE const char *sieve_find(const Sieve *sieve, const char *at, const char *end)
{
	const ptrdiff_t length = (ptrdiff_t)sieve->length;
	for (; end - at >= length; at += BLOCK_SIZE) {
		for (unsigned mask = sieve_candidates(sieve, at); mask; mask &= mask - 1) {
			const char *found = at + __builtin_ctz(mask);
			if (sieve_passes(sieve, found))
				return end - found >= length ? found : NULL;
		}
	}
	return NULL;
}

/* The last such place from `lowest` to `highest`, or NULL. */
const char *sieve_find_last(const Sieve *sieve, const char *lowest, const char *highest);

#endif
