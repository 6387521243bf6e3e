#include "partition/tagged.h"

#include "base/memory.h"
#include "base/message.h"
#include "parallel/pool.h"

typedef struct {
	Partitioner partitioner;
	Turn turn; /* so that the error is the first in the input */
} TaggedPartitioner;

static bool read_tag(Span tag, size_t part_count, uint32_t *part)
{
	uint32_t number = 0;
	for (size_t i = 0; i < tag.size; i++) {
		if (!is_digit(tag.data[i]))
			return false;
		number = 10 * number + (uint32_t)(tag.data[i] - '0');
		if (number >= part_count)
			return false;
	}
	*part = number;
	return tag.size > 0;
}

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)worker;
	TaggedPartitioner *self = (TaggedPartitioner *)partitioner;
	const size_t count = partitioner->part_count;
	size_t row = 0;
	while (row < grid->rows && read_tag(grid_field(grid, row, 0), count, &parts[row]))
		row++;
	turn_wait(&self->turn, block->number);
	if (row < grid->rows) {
		const Span tag = grid_field(grid, row, 0);
		fail_data("%s: '%s' is not a part from 0 to %zu; --tagged reads PART<tab>record",
		          block_place(block, tag.data), excerpt(tag), count - 1);
	}
	turn_pass(&self->turn);
}

Partitioner *tagged_partitioner(size_t part_count)
{
	TaggedPartitioner *self = allocate(1, sizeof *self);
	*self = (TaggedPartitioner){{.part_count = part_count, .assign = assign}, TURN_INIT};
	return &self->partitioner;
}

void remove_tags(Buffer *to, const Grid *grid)
{
	to->size = 0;
	for (size_t row = 0; row < grid->rows; row++) {
		const size_t width = grid_width(grid, row);
		if (width > 1)
			buffer_add_padded(to, grid_fields(grid, row, 1, width));
		buffer_add_byte(to, '\n');
	}
}
