/* A hash seeded anew by each run, so that no input is slow every time. Never store its values. */
#ifndef MR_BASE_HASH_H
#define MR_BASE_HASH_H

#include "base/span.h"

extern uint64_t hash_seeds[2];

/* Call once, before any thread starts. */
void hash_seed(void);
/* Differs between calls and between processes. */
uint64_t unique_number(void);

/* The two halves of the 128-bit product, folded together. */
static inline uint64_t fold_product(uint64_t a, uint64_t b)
{
#if defined(__SIZEOF_INT128__) && !defined(MR_PORTABLE)
	const __uint128_t product = (__uint128_t)a * b;
	return (uint64_t)product ^ (uint64_t)(product >> 64);
#else
	const uint64_t middle =
		(a >> 32) * (uint32_t)b + ((uint64_t)(uint32_t)a * (uint32_t)b >> 32);
	const uint64_t carried = (uint32_t)middle + (b >> 32) * (uint32_t)a;
	return a * b ^ ((a >> 32) * (b >> 32) + (middle >> 32) + (carried >> 32));
#endif
}

static inline uint64_t hash_words(uint64_t first, uint64_t second)
{
	return fold_product(fold_product(first ^ hash_seeds[0], second ^ hash_seeds[1]),
	                    UINT64_C(0x9e3779b97f4a7c15));
}

uint64_t hash_bytes(Span bytes);

#endif
