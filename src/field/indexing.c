#include "field/indexing.h"

#include "base/cpu.h"
#include "base/memory.h"

#include <stdlib.h>

/*
 * These index the bytes from `from` up to `end`. They take and return the number of fields so far.
 * This one is for where counting bits is dear: it finds the rows among the fields afterwards.
 */
ALWAYS_INLINE size_t index_in_two_passes(VectorLevel level, Grid *grid, size_t from, size_t end,
                                         char separator, size_t fields)
{
	const char *const text = grid->text;
	uint32_t *const starts = grid->starts;
	uint32_t *const firsts = grid->firsts;
	uint32_t *last = starts + fields + 1;
	size_t rows = grid->rows;
	for (size_t at = from; at < end; at += SCAN_WIDTH) {
		const uint64_t ends = byte_mask_at(level, text + at, '\n') |
		                      byte_mask_at(level, text + at, separator);
		last = list_many_bits_at(level, last, mask_within(ends, end - at),
		                         (uint32_t)at + 1);
	}
	while (starts + fields + 1 < last) {
		firsts[rows + 1] = (uint32_t)++fields;
		rows += text[starts[fields] - 1] == '\n';
	}
	grid->rows = rows;
	return fields;
}

ALWAYS_INLINE size_t index_stretch_at(VectorLevel level, Grid *grid, size_t from, size_t end,
                                      char separator, size_t fields)
{
	if (level < VECTOR_AVX2)
		return index_in_two_passes(level, grid, from, end, separator, fields);
	Grid own = *grid;
	GridBuilder builder = {&own, fields, own.rows};
	for (size_t at = from; at < end; at += SCAN_WIDTH) {
		uint64_t row_ends = byte_mask_at(level, own.text + at, '\n');
		uint64_t ends = row_ends | byte_mask_at(level, own.text + at, separator);
		if (UNLIKELY(end - at < SCAN_WIDTH)) {
			ends = mask_within(ends, end - at);
			row_ends &= ends;
		}
		grid_list_chunk_at(level, &builder, at, ends, row_ends);
	}
	grid->rows = builder.rows;
	return builder.fields;
}

AT_EACH_LEVEL(size_t, index_stretch,
              (Grid * grid, size_t from, size_t end, char separator, size_t fields), grid, from,
              end, separator, fields)

#ifdef AVX512_BODY
/* As list_bits, in sixteens; returns the count. */
AVX512_BODY ALWAYS_INLINE size_t compress_bits(uint32_t *to, uint64_t mask, size_t base)
{
	const __m512i places = _mm512_set_epi64(
		0x3f3e3d3c3b3a3938, 0x3736353433323130, 0x2f2e2d2c2b2a2928, 0x2726252423222120,
		0x1f1e1d1c1b1a1918, 0x1716151413121110, 0x0f0e0d0c0b0a0908, 0x0706050403020100);
	const size_t count = (size_t)__builtin_popcountll(mask);
	__m512i listed = _mm512_mask_compress_epi8(places, mask, places);
	for (size_t done = 0;; listed = _mm512_alignr_epi32(listed, listed, 4)) {
		_mm512_storeu_si512(
			to + done,
			_mm512_add_epi32(_mm512_cvtepu8_epi32(_mm512_castsi512_si128(listed)),
		                         _mm512_set1_epi32((int)base)));
		if ((done += 16) >= count)
			return count;
	}
}

AVX512_BODY static size_t index_stretch_avx512(Grid *grid, size_t from, size_t end, char separator,
                                               size_t fields)
{
	const Grid own = *grid;
	size_t rows = own.rows;
	for (size_t at = from; at < end; at += SCAN_WIDTH) {
		const __m512i bytes = _mm512_loadu_si512(own.text + at);
		const uint64_t line_ends = _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8('\n'));
		const uint64_t ends = mask_within(
			line_ends | _mm512_cmpeq_epi8_mask(bytes, _mm512_set1_epi8(separator)),
			end - at);
		rows += compress_bits(own.firsts + rows + 1, _pext_u64(line_ends, ends),
		                      fields + 1);
		fields += compress_bits(own.starts + fields + 1, ends, at + 1);
	}
	grid->rows = rows;
	return fields;
}
#else
#define index_stretch_avx512 index_stretch
#endif

void grid_make_room(Grid *grid, size_t fields, size_t rows)
{
	grid->starts = grow(grid->starts, &grid->start_capacity, fields + GRID_STRETCH + GRID_SLACK,
	                    sizeof(uint32_t));
	grid->firsts = grow(grid->firsts, &grid->first_capacity, rows + GRID_STRETCH + GRID_SLACK,
	                    sizeof(uint32_t));
}

GridBuilder grid_begin(Grid *grid, const char *text)
{
	grid_make_room(grid, 0, 0);
	grid->text = text;
	grid->rows = grid->starts[0] = grid->firsts[0] = 0;
	return (GridBuilder){grid, 0, 0};
}

size_t grid_end(GridBuilder builder)
{
	Grid *grid = builder.grid;
	grid->rows = builder.rows;
	return grid->starts[grid->firsts[grid->rows]];
}

void grid_index(Grid *grid, Span lines, char separator)
{
	size_t fields = grid_begin(grid, lines.data).fields;
	for (size_t from = 0; from < lines.size; from += GRID_STRETCH) {
		const size_t end = min_size(from + GRID_STRETCH, lines.size);
		grid_make_room(grid, fields, grid->rows);
		if (has_avx512)
			fields = index_stretch_avx512(grid, from, end, separator, fields);
		else
			fields = index_stretch(grid, from, end, separator, fields);
	}
}

void grid_free(Grid *grid)
{
	free(grid->starts);
	free(grid->firsts);
	*grid = (Grid){0};
}
