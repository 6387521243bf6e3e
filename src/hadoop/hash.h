/* The arithmetic of Hadoop's partitioners, bit for bit. */
#ifndef MR_HADOOP_HASH_H
#define MR_HADOOP_HASH_H

#include "base/span.h"

/* Eight steps of hadoop_fold from 0: bytes are joined in pairs, then in fours, then all. */
ALWAYS_INLINE uint32_t fold_word(uint64_t word)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
	const uint64_t even_pairs = UINT64_C(0x0000ffff0000ffff);
	/* Adding 128 makes the signed bytes unsigned; `excess` is what that adds to the result. */
	const uint32_t excess = 128U * (31 + 1) * (31 * 31 + 1) * (31 * 31 * 31 * 31 + 1);
	const uint64_t bytes = word ^ UINT64_C(0x8080808080808080);
	const uint64_t pairs = (bytes & even_bytes) * 31 + (bytes >> 8 & even_bytes);
	const uint64_t fours = (pairs & even_pairs) * 31 * 31 + (pairs >> 16 & even_pairs);
	return (uint32_t)fours * 31 * 31 * 31 * 31 + (uint32_t)(fours >> 32) - excess;
}

/* hash = 31 * hash + byte, for each signed byte of a padded span. */
ALWAYS_INLINE uint32_t hadoop_fold(uint32_t hash, Span bytes)
{
	/* Of 31, modulo 2^32. */
	static const uint32_t powers[] = {1,        31,        961,        29791,      923521,
	                                  28629151, 887503681, 1742810335, 2487512833U};
	if (bytes.size == 0)
		return hash;
	for (; bytes.size > 8; bytes = span_after(bytes, 8))
		hash = hash * powers[8] + fold_word(load_little(bytes.data));
	/* The shift puts zeros, which add nothing, before the last bytes. */
	return hash * powers[bytes.size] +
	       fold_word(load_little(bytes.data) << (64 - 8 * bytes.size));
}

/* Divides any 31-bit number by a multiplication (Granlund and Montgomery, 1994). */
typedef struct {
	uint64_t inverse;
	uint32_t shift;
	uint32_t value;
} Divisor;

static inline Divisor divisor_of(uint32_t value)
{
	uint32_t bits = 0;
	while (UINT64_C(1) << bits < value)
		bits++;
	return (Divisor){(UINT64_C(1) << (31 + bits)) / value + 1, 31 + bits, value};
}

ALWAYS_INLINE uint32_t hadoop_part(uint32_t hash, Divisor parts)
{
	hash &= INT32_MAX;
	return hash - (uint32_t)(hash * parts.inverse >> parts.shift) * parts.value;
}

#endif
