#include "record/grid.h"

#include "base/memory.h"
#include "base/scan.h"

#include <stdlib.h>

/* Room is checked once for this many bytes, which also stay in the nearest cache for both passes.
 */
enum { STRETCH = 4 * KIB, SLACK = SCAN_WIDTH + 8 };

void grid_index(Grid *grid, Span lines, char separator)
{
	size_t fields = 0;
	size_t rows = 0;
	for (size_t from = 0; from == 0 || from < lines.size; from += STRETCH) {
		uint32_t *const starts = grid->starts =
			grow(grid->starts, &grid->start_capacity, fields + STRETCH + SLACK,
		             sizeof(uint32_t));
		uint32_t *const firsts = grid->firsts =
			grow(grid->firsts, &grid->first_capacity, rows + STRETCH + SLACK,
		             sizeof(uint32_t));
		uint32_t *end = starts + fields + 1;
		for (size_t at = from; at < min_size(from + STRETCH, lines.size);
		     at += SCAN_WIDTH) {
			const uint64_t ends = byte_mask(lines.data + at, '\n') |
			                      byte_mask(lines.data + at, separator);
			end = list_bits(end, mask_within(ends, lines.size - at), (uint32_t)at + 1);
		}
		while (starts + fields + 1 < end) {
			firsts[rows + 1] = (uint32_t)++fields;
			rows += lines.data[starts[fields] - 1] == '\n';
		}
	}
	grid->starts[0] = grid->firsts[0] = 0;
	grid->text = lines.data;
	grid->rows = rows;
}

void grid_free(Grid *grid)
{
	free(grid->starts);
	free(grid->firsts);
	*grid = (Grid){0};
}
