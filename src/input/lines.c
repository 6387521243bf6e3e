#include "input/lines.h"

#include "base/cpu.h"
#include "base/levels.h"
#include "base/utf8.h"

#ifdef AVX2_BODY
#include <immintrin.h>

/* Too short to overflow a count in a byte-wide lane. */
enum { STRETCH = 4 * KIB };

/* Takes the whole stretches from the start of `bytes`. */
AVX2_BODY static Survey survey_stretches(Span *bytes)
{
	const __m256i zero = _mm256_setzero_si256(), lf = _mm256_set1_epi8('\n');
	const __m256i cr = _mm256_set1_epi8('\r'), quote = _mm256_set1_epi8('"');
	const __m256i lead = _mm256_set1_epi8(UTF8_BOM.data[0]);
	__m256i sums = zero, crs = zero, quotes = zero, leads = zero;
	for (; bytes->size >= STRETCH; *bytes = span_after(*bytes, STRETCH)) {
		__m256i lanes = zero;
#pragma GCC unroll 4
		for (size_t at = 0; at < STRETCH; at += sizeof(__m256i)) {
			const __m256i chunk =
				_mm256_loadu_si256((const __m256i *)(bytes->data + at));
			lanes = _mm256_sub_epi8(lanes, _mm256_cmpeq_epi8(chunk, lf));
			crs = _mm256_or_si256(crs, _mm256_cmpeq_epi8(chunk, cr));
			quotes = _mm256_or_si256(quotes, _mm256_cmpeq_epi8(chunk, quote));
			leads = _mm256_or_si256(leads, _mm256_cmpeq_epi8(chunk, lead));
		}
		sums = _mm256_add_epi64(sums, _mm256_sad_epu8(lanes, zero));
	}
	return (Survey){(size_t)(sums[0] + sums[1] + sums[2] + sums[3]),
	                _mm256_movemask_epi8(crs) != 0, _mm256_movemask_epi8(quotes) != 0,
	                _mm256_movemask_epi8(leads) != 0};
}
#endif

Survey survey_bytes(Span bytes)
{
	Survey survey = {0};
#ifdef AVX2_BODY
	if (has_avx2)
		survey = survey_stretches(&bytes);
#endif
	survey.lines += count_byte(bytes, '\n');
	survey.has_cr = survey.has_cr || span_has(bytes, '\r');
	survey.has_quote = survey.has_quote || span_has(bytes, '"');
	survey.has_bom_lead = survey.has_bom_lead || span_has(bytes, UTF8_BOM.data[0]);
	return survey;
}

void clean_lines(Block *block, Survey survey)
{
	char *const text = block->store.data + (block->text.data - block->store.data);
	if (survey.has_cr)
		block->text.size = strip_line_end_crs(text, block->text.size);
	block->has_cr = survey.has_cr && span_has(block->text, '\r');
	block->lines = survey.lines;
}

size_t lines_size(Span lines, size_t target)
{
	if (target >= lines.size)
		return lines.size;
	const char *end = memchr(lines.data + target - 1, '\n', lines.size - target + 1);
	return (size_t)(end + 1 - lines.data);
}

size_t end_lines_at_crs(Buffer *bytes, size_t from)
{
	const size_t start = from - (from > 0);
	for (size_t at = start; at + 1 < bytes->size; at++) {
		char *cr = memchr(bytes->data + at, '\r', bytes->size - 1 - at);
		if (!cr)
			break;
		if (cr[1] != '\n')
			*cr = '\n';
		at = (size_t)(cr - bytes->data);
	}
	return start;
}

size_t strip_line_end_crs(char *lines, size_t size)
{
	char *out = lines;
	for (Span rest = {lines, size}; rest.size > 0;) {
		Span line = span_cut(&rest, '\n');
		while (line.size > 0 && line.data[line.size - 1] == '\r')
			line.size--;
		memmove(out, line.data, line.size);
		out += line.size;
		*out++ = '\n';
	}
	return (size_t)(out - lines);
}
