#include "group/column.h"

#include "base/cpu.h"

#ifdef AVX512_BODY
#include <immintrin.h>

#define EACH(value) _mm512_set1_epi64(value)

/* Eight words of digits, each with a point or none. */
typedef struct {
	__m512i values, places;
	__mmask8 has_point, sound;
} Digits;

AVX512_BODY ALWAYS_INLINE Digits read_digits(__m512i words)
{
	/* The lowest bit of each point's byte. Without the points, only digits should be left. */
	const __mmask64 point_bytes = _mm512_cmpeq_epi8_mask(words, _mm512_set1_epi8('.' ^ '0'));
	const __m512i points = _mm512_maskz_set1_epi8(point_bytes, 1);
	const __mmask8 has_point = _mm512_test_epi64_mask(points, points);
	const __m512i before = _mm512_sub_epi64(points, EACH(1));
	words = _mm512_maskz_mov_epi8(~point_bytes, words);
	const __m512i faults = _mm512_or_si512(_mm512_subs_epu8(words, _mm512_set1_epi8(9)),
	                                       _mm512_and_si512(points, before));
	words = _mm512_mask_or_epi64(words, has_point,
	                             _mm512_slli_epi64(_mm512_and_si512(words, before), 8),
	                             _mm512_andnot_si512(before, words));
	const __m512i fours =
		_mm512_madd_epi16(_mm512_maddubs_epi16(words, _mm512_set1_epi16(10 | 1 << 8)),
	                          _mm512_set1_epi32(100 | 1 << 16));
	return (Digits){_mm512_add_epi64(_mm512_mul_epu32(fours, EACH(10000)),
	                                 _mm512_srli_epi64(fours, 32)),
	                _mm512_maskz_srli_epi64(has_point, _mm512_lzcnt_epi64(points), 3),
	                has_point, _mm512_testn_epi64_mask(faults, faults)};
}

/* Texts of up to 16 bytes, as their last eight and what comes before those. */
AVX512_BODY ALWAYS_INLINE Digits read_long_digits(__m512i firsts, __m512i seconds, __m512i bits)
{
	/* A shift by more than a word, or by less than nothing, gives 0. */
	const __m512i spare = _mm512_sub_epi64(EACH(128), bits);
	const Digits high = read_digits(_mm512_sllv_epi64(firsts, spare));
	const Digits low = read_digits(_mm512_or_si512(
		_mm512_or_si512(_mm512_sllv_epi64(firsts, _mm512_sub_epi64(EACH(64), bits)),
	                        _mm512_srlv_epi64(firsts, _mm512_sub_epi64(bits, EACH(64)))),
		_mm512_sllv_epi64(seconds, spare)));
	const __m512i scales =
		_mm512_mask_mov_epi64(EACH(100000000), low.has_point, EACH(10000000));
	return (Digits){_mm512_add_epi64(_mm512_mul_epu32(high.values, scales), low.values),
	                _mm512_mask_add_epi64(low.places, high.has_point, high.places, EACH(8)),
	                high.has_point | low.has_point,
	                high.sound & low.sound & ~(high.has_point & low.has_point)};
}

/* decimal_parse_short on eight texts, given by their first words, sizes and any second words. */
AVX512_BODY ALWAYS_INLINE __m512i parse_eight(__m512i words, __m512i sizes, const uint64_t *seconds)
{
	const __m512i zeros = _mm512_set1_epi8('0'), bits = _mm512_slli_epi64(sizes, 3);
	words = _mm512_xor_si512(words, zeros);
	const __mmask8 negative =
		_mm512_cmpeq_epi64_mask(_mm512_and_si512(words, EACH(0xff)), EACH('-' ^ '0'));
	words = _mm512_mask_and_epi64(words, negative, words, EACH(~0xffLL));
	const Digits digits =
		seconds ? read_long_digits(
				  words, _mm512_xor_si512(_mm512_loadu_si512(seconds), zeros), bits)
			: read_digits(_mm512_sllv_epi64(words, _mm512_sub_epi64(EACH(64), bits)));
	__m512i count = _mm512_mask_sub_epi64(sizes, negative, sizes, EACH(1));
	count = _mm512_mask_sub_epi64(count, digits.has_point, count, EACH(1));
	const __mmask8 sound = digits.sound & _mm512_cmpgt_epi64_mask(count, EACH(0)) &
	                       _mm512_cmple_epi64_mask(sizes, EACH(seconds ? 16 : 8));
	const __m512i values =
		_mm512_mask_sub_epi64(digits.values, negative, EACH(0), digits.values);
	return _mm512_maskz_add_epi64(sound, _mm512_slli_epi64(values, TAG_BITS),
	                              _mm512_add_epi64(digits.places, EACH(1)));
}

enum { BATCH = 128 };

/* Returns whether each row from `first` on has a number. */
AVX512_BODY ALWAYS_INLINE bool read_batch(const Grid *grid, size_t first, size_t field,
                                          bool are_long, Decimal numbers[BATCH])
{
	uint64_t seconds[BATCH];
	uint8_t sizes[BATCH];
	/* Single loads beat the gather instructions. */
	for (size_t i = 0; i < BATCH; i++) {
		const Span text = grid_field(grid, first + i, field);
		numbers[i] = (Decimal)load_little(text.data);
		if (are_long)
			seconds[i] = load_little(text.data + 8);
		sizes[i] = (uint8_t)min_size(text.size, UINT8_MAX);
	}
	__mmask8 valued = 0xff;
	for (size_t i = 0; i < BATCH; i += 8) {
		const __m512i decimals = parse_eight(
			_mm512_loadu_si512(numbers + i),
			_mm512_cvtepu8_epi64(_mm_loadl_epi64((const __m128i *)(sizes + i))),
			are_long ? seconds + i : NULL);
		_mm512_storeu_si512(numbers + i, decimals);
		valued &= _mm512_test_epi64_mask(decimals, decimals);
	}
	return valued == 0xff;
}

/* Reads a word of each field until that fails, and then two. Returns how many rows it has read. */
AVX512_BODY static size_t read_in_eights(const Grid *grid, size_t field, Decimal *numbers,
                                         bool *are_all)
{
	const Grid own = *grid;
	size_t row = 0;
	while (row + BATCH <= own.rows && read_batch(&own, row, field, false, numbers + row))
		row += BATCH;
	for (; row + BATCH <= own.rows; row += BATCH)
		*are_all &= read_batch(&own, row, field, true, numbers + row);
	return row;
}
#endif

bool read_short_numbers(const Grid *grid, size_t field, Decimal *numbers)
{
	const Grid own = *grid;
	bool are_all = true;
	size_t row = 0;
#ifdef AVX512_BODY
	if (has_avx512)
		row = read_in_eights(grid, field, numbers, &are_all);
#endif
	for (; row < own.rows; row++) {
		numbers[row] = decimal_parse_short(grid_field(&own, row, field));
		are_all &= numbers[row] != NO_DECIMAL;
	}
	return are_all;
}
