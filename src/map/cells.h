/* write_field at a chosen vector level, for the mappers that do little else. */
#ifndef MR_MAP_CELLS_H
#define MR_MAP_CELLS_H

#include "base/levels.h"
#include "field/rows.h"

#ifdef AVX2_BODY
AVX2_BODY static inline char *avx2_write_field(char *to, Span text)
{
	const __m256i bytes = avx2_load(text.data);
	const __m256i controls =
		_mm256_cmpeq_epi8(_mm256_min_epu8(bytes, _mm256_set1_epi8('\r')), bytes);
	if (UNLIKELY(_tzcnt_u32((uint32_t)_mm256_movemask_epi8(controls)) < text.size))
		return write_field(to, text);
	_mm256_storeu_si256((__m256i *)to, bytes);
	return to + text.size;
}
#endif

ALWAYS_INLINE char *write_field_at(VectorLevel level, char *to, Span text)
{
	return IF_AVX2(level, avx2_write_field(to, text), write_field(to, text));
}

#endif
