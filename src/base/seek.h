/* The end of a short run of bytes, for parsers that would waste most of a mask of base/scan.h. */
#ifndef MR_BASE_SEEK_H
#define MR_BASE_SEEK_H

#include "base/levels.h"

/* The bytes that end a run. Give constants. */
typedef struct {
	char one, other;
	char below;    /* all bytes under this one, which is ASCII */
	bool has_wide; /* all bytes beyond ASCII */
} Stops;

/* Each seek returns the first stop from `at` on. The text must have one, and be padded. */
ALWAYS_INLINE const char *plain_seek(const char *at, Stops stops)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	for (;; at += sizeof ones) {
		const uint64_t word = load_little(at);
		/* A borrow can only add marks after a true one. */
		const uint64_t borrows = ((word ^ ones * (uint8_t)stops.one) - ones) |
		                         ((word ^ ones * (uint8_t)stops.other) - ones) |
		                         (word - ones * (uint8_t)stops.below);
		const uint64_t marks =
			(stops.has_wide ? borrows | word : borrows & ~word) & ones << 7;
		if (marks)
			return at + lowest_bit(marks) / 8;
	}
}

#ifdef SSE2_BODY
ALWAYS_INLINE uint32_t stops_among_16(const char *at, Stops stops)
{
	const __m128i bytes = _mm_loadu_si128((const __m128i *)at);
	const __m128i last = _mm_set1_epi8((char)(stops.below - 1));
	const __m128i low = stops.has_wide ? _mm_cmpgt_epi8(_mm_set1_epi8(stops.below), bytes)
	                                   : _mm_cmpeq_epi8(_mm_min_epu8(bytes, last), bytes);
	const __m128i named = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops.one)),
	                                   _mm_cmpeq_epi8(bytes, _mm_set1_epi8(stops.other)));
	return (uint32_t)_mm_movemask_epi8(_mm_or_si128(low, named));
}

ALWAYS_INLINE const char *seek(const char *at, Stops stops)
{
	for (;; at += 32) {
		const uint32_t marks = stops_among_16(at, stops) | stops_among_16(at + 16, stops)
		                                                           << 16;
		if (LIKELY(marks))
			return at + lowest_bit(marks);
	}
}

AVX2_BODY static inline const char *avx2_seek(const char *at, Stops stops)
{
	for (;; at += 32) {
		const __m256i bytes = avx2_load(at),
			      last = _mm256_set1_epi8((char)(stops.below - 1));
		const __m256i low =
			stops.has_wide ? _mm256_cmpgt_epi8(_mm256_set1_epi8(stops.below), bytes)
				       : _mm256_cmpeq_epi8(_mm256_min_epu8(bytes, last), bytes);
		const __m256i named =
			_mm256_or_si256(_mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(stops.one)),
		                        _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(stops.other)));
		const uint32_t marks = (uint32_t)_mm256_movemask_epi8(_mm256_or_si256(low, named));
		if (LIKELY(marks))
			return at + _tzcnt_u32(marks);
	}
}

#elif defined(NEON_BODY)
ALWAYS_INLINE const char *seek(const char *at, Stops stops)
{
	for (;; at += 16) {
		const uint8x16_t bytes = vld1q_u8((const uint8_t *)at);
		const uint8x16_t low = stops.has_wide
		                               ? vcltq_s8(vreinterpretq_s8_u8(bytes),
		                                          vdupq_n_s8((int8_t)stops.below))
		                               : vcltq_u8(bytes, vdupq_n_u8((uint8_t)stops.below));
		const uint8x16_t named =
			vorrq_u8(vceqq_u8(bytes, vdupq_n_u8((uint8_t)stops.one)),
		                 vceqq_u8(bytes, vdupq_n_u8((uint8_t)stops.other)));
		const uint8x8_t nibbles =
			vshrn_n_u16(vreinterpretq_u16_u8(vorrq_u8(low, named)), 4);
		const uint64_t marks = vget_lane_u64(vreinterpret_u64_u8(nibbles), 0);
		if (marks)
			return at + lowest_bit(marks) / 4;
	}
}

#else
#define seek plain_seek
#endif

ALWAYS_INLINE const char *seek_at(VectorLevel level, const char *at, Stops stops)
{
	if (level == VECTOR_PLAIN)
		return plain_seek(at, stops);
	return IF_AVX2(level, avx2_seek(at, stops), seek(at, stops));
}

/* The first byte that is no digit. */
ALWAYS_INLINE const char *past_digits(const char *at)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	for (;; at += sizeof ones) {
		const uint64_t values = load_little(at) ^ ones * '0';
		const uint64_t marks = ((values + ones * (0x80 - 10)) | values) & ones << 7;
		if (LIKELY(marks))
			return at + lowest_bit(marks) / 8;
	}
}

#endif
