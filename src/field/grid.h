/* An index of a block's lines and fields, so that any field is found without a search. */
#ifndef MR_FIELD_GRID_H
#define MR_FIELD_GRID_H

#include "base/scan.h"

/* Room that an index keeps past its end. */
enum { GRID_SLACK = SCAN_WIDTH + 16 };

/* Rows and fields count from 0. Zero-initialise it; indexing again reuses its memory. */
typedef struct {
	const char *text;
	size_t rows;
	uint32_t *starts; /* where each field starts, row after row, and then the text's size */
	uint32_t *firsts; /* each row's first entry in `starts`, and one more */
	size_t start_capacity;
	size_t first_capacity;
} Grid;

/* `lines` is padded, ends with LF and must outlive the index. */
void grid_index(Grid *grid, Span lines, char separator);
void grid_free(Grid *grid);

ALWAYS_INLINE size_t grid_width(const Grid *grid, size_t row)
{
	return grid->firsts[row + 1] - grid->firsts[row];
}

/* The fields from `first` up to but not including `end`, which is greater and within the row. */
ALWAYS_INLINE Span grid_fields(const Grid *grid, size_t row, size_t first, size_t end)
{
	const uint32_t *starts = grid->starts + grid->firsts[row];
	return (Span){grid->text + starts[first], starts[end] - starts[first] - 1};
}

ALWAYS_INLINE Span grid_field(const Grid *grid, size_t row, size_t field)
{
	return grid_fields(grid, row, field, field + 1);
}

/* Without its LF. */
ALWAYS_INLINE Span grid_line(const Grid *grid, size_t row)
{
	return grid_fields(grid, row, 0, grid_width(grid, row));
}

/* The first `fields` fields, or as many as there are. */
ALWAYS_INLINE Span grid_key(const Grid *grid, size_t row, size_t fields)
{
	const uint32_t *starts = grid->starts + grid->firsts[row];
	const size_t end = fields == 1 ? 1 : min_size(fields, grid_width(grid, row));
	return (Span){grid->text + starts[0], starts[end] - starts[0] - (fields > 0)};
}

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
