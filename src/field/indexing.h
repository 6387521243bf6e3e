/* Filling a Grid. */
#ifndef MR_FIELD_INDEXING_H
#define MR_FIELD_INDEXING_H

#include "base/levels.h"
#include "field/grid.h"

/* For a format that finds the ends of fields itself, 64 bytes at a time. */
typedef struct {
	Grid *grid;
	size_t fields;
	size_t rows;
} GridBuilder;

/* Room is made once for this many bytes, which also stay in the nearest cache. */
enum { GRID_STRETCH = 4 * KIB };

GridBuilder grid_begin(Grid *grid, const char *text);
void grid_make_room(Grid *grid, size_t fields, size_t rows);
/* Returns the size of the whole rows. */
size_t grid_end(GridBuilder builder);

/* Writes `step` at a time, whatever the count, to spare a branch per row. */
ALWAYS_INLINE void list_firsts(VectorLevel level, uint32_t *to, size_t fields, uint64_t ends,
                               uint64_t row_ends, size_t step)
{
	do {
#pragma GCC unroll 8
		for (size_t i = 0; i < step; i++) {
			*to++ = (uint32_t)(fields + count_bits_at(level, ends & (row_ends ^
			                                                         (row_ends - 1))));
			row_ends &= row_ends - 1;
		}
	} while (row_ends);
}

/* Needs room. It goes by the density so far, since that of one chunk is hard to predict. */
ALWAYS_INLINE void grid_list_chunk_at(VectorLevel level, GridBuilder *builder, size_t offset,
                                      uint64_t ends, uint64_t row_ends)
{
	const size_t fields = builder->fields, rows = builder->rows;
	uint32_t *const starts = builder->grid->starts + fields + 1;
	uint32_t *const firsts = builder->grid->firsts + rows + 1;
	if (level < VECTOR_AVX2 || rows * 32 <= offset)
		list_firsts(level, firsts, fields, ends, row_ends, level < VECTOR_AVX2 ? 1 : 2);
	else if (rows * 16 <= offset)
		list_firsts(level, firsts, fields, ends, row_ends, 4);
	else
		list_firsts(level, firsts, fields, ends, row_ends, 8);
	if (fields * 20 <= offset)
		list_bits_at(level, starts, ends, (uint32_t)offset + 1);
	else
		list_many_bits_at(level, starts, ends, (uint32_t)offset + 1);
	builder->rows += count_bits_at(level, row_ends);
	builder->fields += count_bits_at(level, ends);
}

/* The masks stand for the bytes from `offset` on. No chunk may be left out. */
ALWAYS_INLINE void grid_add_chunk_at(VectorLevel level, GridBuilder *builder, size_t offset,
                                     uint64_t separators, uint64_t row_ends)
{
	if (UNLIKELY(offset % GRID_STRETCH == 0))
		grid_make_room(builder->grid, builder->fields, builder->rows);
	grid_list_chunk_at(level, builder, offset, separators | row_ends, row_ends);
}

#endif
