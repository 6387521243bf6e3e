#include "base/scan.h"

enum { STRETCH = KIB };

#ifdef SSE2_BODY
/* Tallies in byte-wide lanes, which the stretch is too short to overflow. */
static size_t count_in_stretch(const char *bytes, char wanted)
{
	const __m128i model = _mm_set1_epi8(wanted);
	__m128i lanes = _mm_setzero_si128();
	for (const __m128i *at = (const __m128i *)bytes; at < (const __m128i *)(bytes + STRETCH);
	     at += 4) {
		const __m128i front = _mm_add_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(at), model),
		                                   _mm_cmpeq_epi8(_mm_loadu_si128(at + 1), model));
		const __m128i back = _mm_add_epi8(_mm_cmpeq_epi8(_mm_loadu_si128(at + 2), model),
		                                  _mm_cmpeq_epi8(_mm_loadu_si128(at + 3), model));
		lanes = _mm_sub_epi8(lanes, _mm_add_epi8(front, back));
	}
	const __m128i halves = _mm_sad_epu8(lanes, _mm_setzero_si128());
	return (size_t)_mm_extract_epi16(halves, 0) + (size_t)_mm_extract_epi16(halves, 4);
}
#else
static size_t count_in_stretch(const char *bytes, char wanted)
{
	size_t count = 0;
	for (size_t at = 0; at < STRETCH; at += SCAN_WIDTH)
		count += count_bits(byte_mask(bytes + at, wanted));
	return count;
}
#endif

size_t count_byte(Span bytes, char wanted)
{
	size_t count = 0;
	for (; bytes.size >= STRETCH; bytes = span_after(bytes, STRETCH))
		count += count_in_stretch(bytes.data, wanted);
	for (size_t i = 0; i < bytes.size; i++)
		count += bytes.data[i] == wanted;
	return count;
}

size_t whole_lines_size(Span bytes)
{
	if (!span_has(bytes, '\n'))
		return 0;
	while (bytes.data[bytes.size - 1] != '\n')
		bytes.size--;
	return bytes.size;
}

bool is_ascii(Span bytes)
{
	unsigned char seen = 0;
	for (size_t i = 0; i < bytes.size; i++)
		seen |= (unsigned char)bytes.data[i];
	return seen < 0x80;
}
