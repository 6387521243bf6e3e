/*
 * Byte scanning, 64 bytes at a time. Bit N of a mask stands for byte N.
 * Those that end in _at are for loops that are compiled AT_EACH_LEVEL; the others use the base.
 * The plain bodies are always compiled, so that tests can hold the vector ones against them.
 */
#ifndef MR_BASE_SCAN_H
#define MR_BASE_SCAN_H

#include "base/cpu.h"
#include "base/span.h"

enum { SCAN_WIDTH = 64 };

/* The bytes from `low` to `high`. */
static inline uint64_t plain_range_mask(const char *bytes, unsigned char low, unsigned char high)
{
	uint64_t mask = 0;
	for (size_t i = 0; i < SCAN_WIDTH; i++)
		mask |= (uint64_t)((unsigned char)(bytes[i] - low) <= high - low) << i;
	return mask;
}

static inline uint64_t plain_byte_mask(const char *bytes, char wanted)
{
	const uint64_t low_bits = UINT64_C(0x7f7f7f7f7f7f7f7f);
	uint64_t mask = 0;
	for (size_t i = 0; i < SCAN_WIDTH; i += 8) {
		const uint64_t word = load_little(bytes + i) ^
		                      UINT64_C(0x0101010101010101) * (unsigned char)wanted;
		const uint64_t zero_bytes = ~(((word & low_bits) + low_bits) | word | low_bits);
		mask |= (zero_bytes * UINT64_C(0x0002040810204081) >> 56) << i;
	}
	return mask;
}

#ifdef SSE2_BODY
#include <emmintrin.h>

ALWAYS_INLINE uint64_t quarter_mask(const char *bytes, size_t at, unsigned char low,
                                    unsigned char high)
{
	const __m128i chunk = _mm_loadu_si128((const __m128i *)(bytes + at));
	const __m128i above = _mm_sub_epi8(chunk, _mm_set1_epi8((char)low));
	const __m128i hits =
		low == high ? _mm_cmpeq_epi8(chunk, _mm_set1_epi8((char)low))
			    : _mm_cmpeq_epi8(_mm_min_epu8(above, _mm_set1_epi8((char)(high - low))),
	                                     above);
	return (uint64_t)(unsigned)_mm_movemask_epi8(hits) << at;
}

ALWAYS_INLINE uint64_t range_mask(const char *bytes, unsigned char low, unsigned char high)
{
	return quarter_mask(bytes, 0, low, high) | quarter_mask(bytes, 16, low, high) |
	       quarter_mask(bytes, 32, low, high) | quarter_mask(bytes, 48, low, high);
}

ALWAYS_INLINE uint64_t byte_mask(const char *bytes, char wanted)
{
	return range_mask(bytes, (unsigned char)wanted, (unsigned char)wanted);
}

#elif defined(NEON_BODY)
#include <arm_neon.h>

ALWAYS_INLINE uint8x16_t quarter_bits(const char *bytes, unsigned char low, unsigned char high)
{
	const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(UINT64_C(0x8040201008040201)));
	const uint8x16_t above = vsubq_u8(vld1q_u8((const uint8_t *)bytes), vdupq_n_u8(low));
	return vandq_u8(vcleq_u8(above, vdupq_n_u8((uint8_t)(high - low))), weights);
}

ALWAYS_INLINE uint64_t range_mask(const char *bytes, unsigned char low, unsigned char high)
{
	const uint8x16_t front =
		vpaddq_u8(quarter_bits(bytes, low, high), quarter_bits(bytes + 16, low, high));
	const uint8x16_t back =
		vpaddq_u8(quarter_bits(bytes + 32, low, high), quarter_bits(bytes + 48, low, high));
	const uint8x16_t halves = vpaddq_u8(front, back);
	return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(halves, halves)), 0);
}

ALWAYS_INLINE uint64_t byte_mask(const char *bytes, char wanted)
{
	return range_mask(bytes, (unsigned char)wanted, (unsigned char)wanted);
}

#else
#define range_mask plain_range_mask
#define byte_mask plain_byte_mask
#endif

/* The bits of a mask that lie within the `left` bytes that remain. */
static inline uint64_t mask_within(uint64_t mask, size_t left)
{
	return left < SCAN_WIDTH ? mask & ((UINT64_C(1) << left) - 1) : mask;
}

static inline uint32_t lowest_bit(uint64_t mask)
{
	return (uint32_t)__builtin_ctzll(mask);
}

/* Written out, because the builtin is a library call on baseline x86-64. */
static inline size_t count_bits(uint64_t mask)
{
	mask -= mask >> 1 & UINT64_C(0x5555555555555555);
	mask = (mask & UINT64_C(0x3333333333333333)) + (mask >> 2 & UINT64_C(0x3333333333333333));
	return (size_t)(((mask + (mask >> 4)) & UINT64_C(0x0f0f0f0f0f0f0f0f)) *
	                        UINT64_C(0x0101010101010101) >>
	                56);
}

/* Bit N tells whether an odd number of the bits up to N are set. */
static inline uint64_t running_parity(uint64_t mask)
{
	mask ^= mask << 1;
	mask ^= mask << 2;
	mask ^= mask << 4;
	mask ^= mask << 8;
	mask ^= mask << 16;
	return mask ^ mask << 32;
}

#ifdef AVX2_BODY
#include <immintrin.h>

/* These cannot be ALWAYS_INLINE, since the copies for lower levels name them in dead code. */
AVX2_BODY static inline uint64_t avx2_mask_of(__m256i front, __m256i back)
{
	return (uint32_t)_mm256_movemask_epi8(front) |
	       (uint64_t)(uint32_t)_mm256_movemask_epi8(back) << 32;
}

AVX2_BODY static inline __m256i avx2_load(const void *bytes)
{
	return _mm256_loadu_si256((const __m256i *)bytes);
}

AVX2_BODY static inline uint64_t avx2_byte_mask(const char *bytes, char wanted)
{
	const __m256i model = _mm256_set1_epi8(wanted);
	return avx2_mask_of(_mm256_cmpeq_epi8(avx2_load(bytes), model),
	                    _mm256_cmpeq_epi8(avx2_load(bytes + 32), model));
}

AVX2_BODY static inline uint64_t avx2_range_mask(const char *bytes, unsigned char low,
                                                 unsigned char high)
{
	const __m256i base = _mm256_set1_epi8((char)low);
	const __m256i span = _mm256_set1_epi8((char)(high - low));
	const __m256i front = _mm256_sub_epi8(avx2_load(bytes), base);
	const __m256i back = _mm256_sub_epi8(avx2_load(bytes + 32), base);
	return avx2_mask_of(_mm256_cmpeq_epi8(_mm256_min_epu8(front, span), front),
	                    _mm256_cmpeq_epi8(_mm256_min_epu8(back, span), back));
}

AVX2_BODY static inline uint64_t avx2_running_parity(uint64_t mask)
{
	return (uint64_t)_mm_cvtsi128_si64(
		_mm_clmulepi64_si128(_mm_cvtsi64_si128((long long)mask), _mm_set1_epi8(-1), 0));
}

AVX2_BODY static inline uint32_t avx2_lowest_bit(uint64_t mask)
{
	return (uint32_t)_tzcnt_u64(mask);
}

#define IF_AVX2(level, fast, other) ((level) >= VECTOR_AVX2 ? (fast) : (other))
#else
#define IF_AVX2(level, fast, other) ((void)(level), (other))
#endif

ALWAYS_INLINE uint64_t byte_mask_at(VectorLevel level, const char *bytes, char wanted)
{
	if (level == VECTOR_PLAIN)
		return plain_byte_mask(bytes, wanted);
	return IF_AVX2(level, avx2_byte_mask(bytes, wanted), byte_mask(bytes, wanted));
}

ALWAYS_INLINE uint64_t range_mask_at(VectorLevel level, const char *bytes, unsigned char low,
                                     unsigned char high)
{
	if (level == VECTOR_PLAIN)
		return plain_range_mask(bytes, low, high);
	return IF_AVX2(level, avx2_range_mask(bytes, low, high), range_mask(bytes, low, high));
}

ALWAYS_INLINE size_t count_bits_at(VectorLevel level, uint64_t mask)
{
	return IF_AVX2(level, (size_t)__builtin_popcountll(mask), count_bits(mask));
}

ALWAYS_INLINE uint64_t running_parity_at(VectorLevel level, uint64_t mask)
{
	return IF_AVX2(level, avx2_running_parity(mask), running_parity(mask));
}

/* As lowest_bit, but an empty mask is allowed, and gives 63 or 64. */
ALWAYS_INLINE uint32_t lowest_bit_at(VectorLevel level, uint64_t mask)
{
	return IF_AVX2(level, avx2_lowest_bit(mask), lowest_bit(mask | UINT64_C(1) << 63));
}

/*
 * Writes `base` plus the place of each set bit to `to`, which needs room for SCAN_WIDTH + 4,
 * and returns the end. It writes in fours, whatever the count, to spare a branch per bit.
 */
ALWAYS_INLINE uint32_t *list_bits_at(VectorLevel level, uint32_t *to, uint64_t mask, uint32_t base)
{
	uint32_t *const end = to + count_bits_at(level, mask);
	do {
#pragma GCC unroll 4
		for (size_t i = 0; i < 4; i++) {
			*to++ = base + lowest_bit_at(level, mask);
			mask &= mask - 1;
		}
	} while (mask);
	return end;
}

/* For each byte, the places of its set bits, the lowest first. */
extern const uint64_t places_of_bits[UINT8_MAX + 1];

#ifdef AVX2_BODY
AVX2_BODY static inline uint32_t *avx2_list_many_bits(uint32_t *to, uint64_t mask, uint32_t base)
{
	__m256i bases = _mm256_set1_epi32((int)base);
#pragma GCC unroll 8
	for (size_t i = 0; i < SCAN_WIDTH; i += 8) {
		const uint64_t bits = mask >> i & UINT8_MAX;
		const __m128i places = _mm_loadl_epi64((const __m128i *)&places_of_bits[bits]);
		_mm256_storeu_si256((__m256i *)to,
		                    _mm256_add_epi32(_mm256_cvtepu8_epi32(places), bases));
		to += __builtin_popcountll(bits);
		bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
	}
	return to;
}
#elif defined(NEON_BODY)
ALWAYS_INLINE uint32_t *neon_list_many_bits(uint32_t *to, uint64_t mask, uint32_t base)
{
	const uint64_t counts = vget_lane_u64(vreinterpret_u64_u8(vcnt_u8(vcreate_u8(mask))), 0);
	uint32x4_t bases = vdupq_n_u32(base);
#pragma GCC unroll 8
	for (size_t i = 0; i < SCAN_WIDTH; i += 8) {
		const uint16x8_t places =
			vmovl_u8(vcreate_u8(places_of_bits[mask >> i & UINT8_MAX]));
		vst1q_u32(to, vaddw_u16(bases, vget_low_u16(places)));
		vst1q_u32(to + 4, vaddw_high_u16(bases, places));
		to += counts >> i & UINT8_MAX;
		bases = vaddq_u32(bases, vdupq_n_u32(8));
	}
	return to;
}
#endif

/* The same without a branch, for masks that mostly have over four bits. Room for 4 more. */
ALWAYS_INLINE uint32_t *list_many_bits_at(VectorLevel level, uint32_t *to, uint64_t mask,
                                          uint32_t base)
{
#ifdef NEON_BODY
	if (level == VECTOR_BASE)
		return neon_list_many_bits(to, mask, base);
#endif
	return IF_AVX2(level, avx2_list_many_bits(to, mask, base),
	               list_bits_at(level, to, mask, base));
}

#ifdef AVX2_BODY
AVX2_BODY static inline char *avx2_copy_padded(char *to, Span from)
{
	if (UNLIKELY(from.size > 32))
		return copy_padded(to, from);
	_mm256_storeu_si256((__m256i *)to, avx2_load(from.data));
	return to + from.size;
}
#endif

ALWAYS_INLINE char *copy_padded_at(VectorLevel level, char *to, Span from)
{
	return IF_AVX2(level, avx2_copy_padded(to, from), copy_padded(to, from));
}

size_t count_byte(Span bytes, char wanted);
/* The size of `bytes` up to and with its last LF. */
size_t whole_lines_size(Span bytes);
bool is_ascii(Span bytes);

#endif
