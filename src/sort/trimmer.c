#include "sort/trimmer.h"

static void flush(Trimmer *trimmer)
{
	sink_write(trimmer->next, buffer_span(&trimmer->kept));
	trimmer->kept.size = 0;
}

static void keep(Trimmer *trimmer, Span line)
{
	trimmer->written++;
	if (LIKELY(line.size < LARGE_BLOCK)) {
		buffer_add_padded(&trimmer->kept, line);
		return;
	}
	flush(trimmer);
	sink_write(trimmer->next, line);
}

static void trim(Sink *sink, Span lines)
{
	Trimmer *trimmer = (Trimmer *)sink;
	const Grid *grid = &trimmer->grid;
	grid_index(&trimmer->grid, lines, trimmer->order->separator);
	Span previous = buffer_span(&trimmer->last_key);
	for (size_t row = 0; row < grid->rows; row++) {
		const Span key = grid_key(grid, row, trimmer->order->group_fields);
		const Span line = grid_line(grid, row);
		trimmer->seen = span_equal(key, previous) ? trimmer->seen + 1 : 1;
		if (trimmer->seen <= trimmer->top && trimmer->written < trimmer->head)
			keep(trimmer, (Span){line.data, line.size + 1});
		previous = key;
	}
	buffer_set(&trimmer->last_key, previous);
	flush(trimmer);
}

Trimmer trimmer_new(const Order *order, uint64_t top, uint64_t head, Sink *next)
{
	return (Trimmer){.sink = {trim}, .next = next, .order = order, .top = top, .head = head};
}

uint64_t trimmer_end(Trimmer *trimmer)
{
	buffer_free(&trimmer->last_key);
	grid_free(&trimmer->grid);
	buffer_free(&trimmer->kept);
	return trimmer->written;
}
