/*
 * When memory is full, each part's lines go to the spool as one extent. An extent starts with the
 * place of the part's previous one, so memory does not grow with the input.
 */
#include "partition/store.h"

#include "base/scan.h"
#include "parallel/pool.h"
#include "sys/limits.h"
#include "sys/spool.h"

#include <stdlib.h>

enum { MOST_WRITE_BUFFER = 256 * KIB };

typedef struct {
	uint64_t offset;
	uint64_t size; /* of its lines; 0 if there is no such extent */
} Extent;

typedef struct {
	Buffer pending;
	uint64_t records;
	Extent last;
} Part;

struct PartStore {
	Tally *tally;
	Turn turn;
	Spool spool;
	Part *parts;
	uint32_t *filled; /* the parts that have pending lines */
	size_t filled_count;
	size_t held;
	size_t limit;
};

PartStore *part_store_new(size_t part_count, size_t memory, Tally *tally)
{
	const size_t write_buffer = min_size(memory / 8, MOST_WRITE_BUFFER);
	PartStore *store = allocate(1, sizeof *store);
	*store = (PartStore){.tally = tally,
	                     .turn = TURN_INIT,
	                     .spool = spool_new(write_buffer),
	                     .parts = allocate(part_count, sizeof(Part)),
	                     .filled = allocate(part_count, sizeof(uint32_t)),
	                     .limit = memory - write_buffer};
	return store;
}

static void spill(PartStore *store)
{
	for (size_t i = 0; i < store->filled_count; i++) {
		Part *part = &store->parts[store->filled[i]];
		const Extent extent = {store->spool.size, part->pending.size};
		sink_write(&store->spool.sink, (Span){(const char *)&part->last, sizeof(Extent)});
		sink_write(&store->spool.sink, buffer_span(&part->pending));
		part->last = extent;
		buffer_free(&part->pending);
	}
	store->filled_count = 0;
	store->held = 0;
}

static void make_room(PartStore *store, uint32_t number, size_t room)
{
	Buffer *pending = &store->parts[number].pending;
	/* A buffer grows by no more than this. */
	if (store->held + pending->capacity + room > store->limit)
		spill(store);
	if (pending->size == 0)
		store->filled[store->filled_count++] = number;
	store->held -= pending->size ? pending->capacity + PADDING : 0;
	buffer_grow(pending, room);
	store->held += pending->capacity + PADDING;
}

void part_store_add(PartStore *store, const Block *block, const Grid *grid, const uint32_t *parts)
{
	turn_wait(&store->turn, block->number);
	for (size_t row = 0; row < grid->rows; row++) {
		Part *part = &store->parts[parts[row]];
		Span line = grid_line(grid, row);
		line.size++;
		if (UNLIKELY(part->pending.capacity - part->pending.size <= line.size))
			make_room(store, parts[row], line.size);
		buffer_add_padded(&part->pending, line);
		part->records++;
	}
	turn_pass(&store->turn);
	store->tally->measures[RECORDS_OUT] += grid->rows;
	store->tally->measures[BYTES_OUT] += block->text.size;
}

uint64_t part_store_records(const PartStore *store, size_t part)
{
	return store->parts[part].records;
}

/* `lines` carries over what is too little to be worth a write, or no whole line. */
void part_store_replay(const PartStore *store, size_t part, Sink *sink)
{
	Extent *extents = NULL;
	size_t count = 0, capacity = 0;
	for (Extent extent = store->parts[part].last; extent.size > 0;) {
		extents = grow(extents, &capacity, count + 1, sizeof *extents);
		extents[count++] = extent;
		spool_read(&store->spool, (char *)&extent, sizeof extent, extent.offset);
	}
	Buffer lines = {0};
	while (count-- > 0)
		spool_replay_range(&store->spool, extents[count].offset + sizeof(Extent),
		                   extents[count].size, &lines, sink);
	sink_write(sink, buffer_span(&lines));
	sink_write(sink, buffer_span(&store->parts[part].pending));
	buffer_free(&lines);
	free(extents);
}

void part_store_free(PartStore *store)
{
	for (size_t i = 0; i < store->filled_count; i++)
		buffer_free(&store->parts[store->filled[i]].pending);
	spool_clear(&store->spool);
	free(store->parts);
	free(store->filled);
	free(store);
}
