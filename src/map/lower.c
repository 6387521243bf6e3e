/* --lower: a mapper around another, so that case is folded on the workers. */
#include "map/mapper.h"

#include "base/utf8.h"

/* One worker's state. */
typedef struct {
	Sink sink;
	Lane *lane;      /* takes the folded records */
	Buffer unfolded; /* of the inner mapper's lane */
	max_align_t inner_state[];
} Folder;

/* One tool runs one mapper. */
static Mapper inner;
static MapperType outer;

static void write_folded(Sink *sink, Span lines)
{
	Lane *lane = ((Folder *)sink)->lane;
	utf8_add_lower(&lane->buffer, lines);
	lane_relieve(lane);
}

static void map_folded(const void *plan, void *state, const Block *block, MapOutput *output)
{
	Folder *folder = state;
	Lane lane = output->lane;
	folder->sink.write = write_folded;
	folder->lane = &lane;
	output->lane = (Lane){.buffer = folder->unfolded, .sink = &folder->sink};
	inner.type->map(plan, folder->inner_state, block, output);
	lane_flush(&output->lane);
	folder->unfolded = output->lane.buffer;
	folder->lane = NULL;
	output->lane = lane;
}

static void release_folder(void *state)
{
	Folder *folder = state;
	if (inner.type->release)
		inner.type->release(folder->inner_state);
	buffer_free(&folder->unfolded);
}

Mapper lowered(Mapper mapper)
{
	inner = mapper;
	outer = *mapper.type;
	outer.state_size += sizeof(Folder);
	outer.map = map_folded;
	outer.release = release_folder;
	return (Mapper){&outer, mapper.plan};
}
