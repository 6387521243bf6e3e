#include "group/shards.h"

#include <stdlib.h>

/* A table with a small share may touch a little more than it counts, so those must be few. */
enum { FEW_SHARDS = 8 };

void shards_open(Shards *shards, const Plan *plan, size_t extra, size_t threads, size_t memory)
{
	const size_t affordable = max_size(memory / ROOMY_TABLE, min_size(threads, FEW_SHARDS));
	const size_t most = min_size(min_size(affordable, MOST_SHARDS), 3 * threads - 2);
	*shards = (Shards){.count = 1, .booking = PTHREAD_MUTEX_INITIALIZER};
	while (2 * shards->count <= most)
		shards->count *= 2;
	const size_t share = memory / shards->count;
	shards->each = allocate(shards->count, sizeof(Shard));
	for (size_t i = 0; i < shards->count; i++)
		shards->each[i] =
			(Shard){.table = table_new(plan, extra, share), .turn = TURN_INIT};
}

void shards_free(Shards *shards)
{
	for (size_t i = 0; i < shards->count; i++)
		table_clear(&shards->each[i].table);
	free(shards->each);
}

void parcel_begin(Parcel *parcel, size_t most)
{
	parcel->count = 0;
	if (most <= parcel->capacity)
		return;
	parcel->probes = grow(parcel->probes, &parcel->capacity, most, sizeof(Probe));
	parcel->order = reallocate(parcel->order, parcel->capacity, sizeof(uint32_t));
}

void parcel_free(Parcel *parcel)
{
	free(parcel->probes);
	free(parcel->order);
	*parcel = (Parcel){0};
}

void shards_address(const Shards *shards, Parcel *parcel)
{
	const Probe *probes = parcel->probes;
	const size_t mask = shards->count - 1, count = parcel->count;
	uint32_t places[MOST_SHARDS] = {0}, *order = parcel->order;
	for (size_t i = 0; i < count; i++)
		places[probes[i].hash & mask]++;
	for (size_t i = 0; i <= mask; i++) {
		parcel->starts[i + 1] = parcel->starts[i] + places[i];
		places[i] = parcel->starts[i];
	}
	for (size_t i = 0; i < count; i++)
		order[places[probes[i].hash & mask]++] = (uint32_t)i;
}

static bool has_probes_for(const Parcel *parcel, size_t shard)
{
	return parcel->starts[shard] < parcel->starts[shard + 1];
}

void shards_book(Shards *shards, Parcel *parcel)
{
	pthread_mutex_lock(&shards->booking);
	for (size_t i = 0; i < shards->count; i++) {
		parcel->tickets[i] = shards->booked[i];
		shards->booked[i] += has_probes_for(parcel, i);
	}
	pthread_mutex_unlock(&shards->booking);
}

static void visit(Shard *shard, size_t number, const Parcel *parcel, ShardWork *work, void *context)
{
	const size_t end = parcel->starts[number + 1];
	turn_wait(&shard->turn, parcel->tickets[number]);
	for (size_t first = parcel->starts[number]; first < end; first += FOLD_ROWS) {
		const size_t count = min_size(FOLD_ROWS, end - first);
		const Table table = shard->table;
		Probe probes[FOLD_ROWS];
		for (size_t i = 0; i < count; i++) {
			probes[i] = parcel->probes[parcel->order[first + i]];
			if (table.slots)
				table_expect(&table, probes[i].hash);
		}
		work(context, shard, probes, count);
	}
	turn_pass(&shard->turn);
}

/* It waits only when no shard is ready, and then for the last, which others reach last too. */
void shards_visit(Shards *shards, const Parcel *parcel, ShardWork *work, void *context)
{
	uint8_t left[MOST_SHARDS];
	size_t left_count = 0;
	for (size_t i = 0; i < shards->count; i++)
		if (has_probes_for(parcel, i))
			left[left_count++] = (uint8_t)i;
	while (left_count > 0) {
		size_t kept = 0;
		for (size_t i = 0; i < left_count; i++) {
			Shard *shard = &shards->each[left[i]];
			if (kept + 1 == left_count ||
			    shard->turn.serving == parcel->tickets[left[i]])
				visit(shard, left[i], parcel, work, context);
			else
				left[kept++] = left[i];
		}
		left_count = kept;
	}
}
