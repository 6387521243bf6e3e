/* lines: each line as it is. */
#include "map/mapper.h"

#include "map/columns.h"

static void map_lines(const void *plan, void *state, const Block *block, MapOutput *output)
{
	(void)plan;
	(void)state;
	/* With the turn taken, the block can go out without a copy. */
	lane_flush(&output->lane);
	sink_write(output->lane.sink, block->text);
}

const MapperType lines_mapper = {
	.name = "lines", .map = map_lines, .check_header = columns_compare_all};
