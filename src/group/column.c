#include "group/column.h"

#include "base/cpu.h"

#ifdef AVX512_BODY
#include <immintrin.h>

#define EACH(value) _mm512_set1_epi64(value)

/* decimal_parse_short on eight texts, given by their first eight bytes and their sizes. */
AVX512_BODY ALWAYS_INLINE __m512i parse_eight(__m512i words, __m512i sizes)
{
	words = _mm512_xor_si512(words, _mm512_set1_epi8('0'));
	const __mmask8 negative =
		_mm512_cmpeq_epi64_mask(_mm512_and_si512(words, EACH(0xff)), EACH('-' ^ '0'));
	words = _mm512_mask_and_epi64(words, negative, words, EACH(~0xffLL));
	words = _mm512_sllv_epi64(words, _mm512_sub_epi64(EACH(64), _mm512_slli_epi64(sizes, 3)));

	/* The lowest bit of each point's byte; taking the points out leaves only digits, or should.
	 */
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
	__m512i digits = _mm512_mask_sub_epi64(sizes, negative, sizes, EACH(1));
	digits = _mm512_mask_sub_epi64(digits, has_point, digits, EACH(1));
	const __mmask8 sound = _mm512_testn_epi64_mask(faults, faults) &
	                       _mm512_cmpgt_epi64_mask(digits, EACH(0)) &
	                       _mm512_cmple_epi64_mask(sizes, EACH(8));

	const __m512i fours =
		_mm512_madd_epi16(_mm512_maddubs_epi16(words, _mm512_set1_epi16(10 | 1 << 8)),
	                          _mm512_set1_epi32(100 | 1 << 16));
	__m512i values = _mm512_add_epi64(_mm512_mul_epu32(fours, EACH(10000)),
	                                  _mm512_srli_epi64(fours, 32));
	values = _mm512_mask_sub_epi64(values, negative, EACH(0), values);
	const __m512i places = _mm512_maskz_srli_epi64(has_point, _mm512_lzcnt_epi64(points), 3);
	return _mm512_maskz_add_epi64(sound, _mm512_slli_epi64(values, TAG_BITS),
	                              _mm512_add_epi64(places, EACH(1)));
}

/* Returns how many rows it has read. */
AVX512_BODY static size_t read_in_eights(const Grid *grid, size_t field, Decimal *numbers,
                                         bool *are_all)
{
	enum { BATCH = 128 };
	const Grid own = *grid;
	uint8_t sizes[BATCH];
	__mmask8 valued = 0xff;
	size_t row = 0;
	for (; row + BATCH <= own.rows; row += BATCH) {
		/* Single loads beat the gather instructions. */
		for (size_t i = 0; i < BATCH; i++) {
			const Span text = grid_field(&own, row + i, field);
			numbers[row + i] = (Decimal)load_little(text.data);
			sizes[i] = (uint8_t)min_size(text.size, UINT8_MAX);
		}
		for (size_t i = 0; i < BATCH; i += 8) {
			const __m512i decimals =
				parse_eight(_mm512_loadu_si512(numbers + row + i),
			                    _mm512_cvtepu8_epi64(
						    _mm_loadl_epi64((const __m128i *)(sizes + i))));
			_mm512_storeu_si512(numbers + row + i, decimals);
			valued &= _mm512_test_epi64_mask(decimals, decimals);
		}
	}
	*are_all = valued == 0xff;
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
