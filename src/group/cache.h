/*
 * One thread's own table of the keys that it meets often, which takes no turns. A key's first
 * record goes to the shards all the same, so they hold every group, in the order first seen.
 */
#ifndef MR_GROUP_CACHE_H
#define MR_GROUP_CACHE_H

#include "group/records.h"
#include "group/shards.h"

typedef struct {
	const Plan *plan;
	Table table;
	size_t most_groups; /* 0 turns it off */
	size_t rest;        /* blocks to go by before it tries again */
	size_t last_rest;
	bool is_stale; /* it should be emptied */
} Cache;

/* What the caches of so many threads take of `memory`; 0 if the plan or the memory allows none. */
size_t caches_memory(const Plan *plan, size_t threads, size_t memory);
/* `memory` is as caches_memory gave it. */
Cache cache_new(const Plan *plan, size_t threads, size_t memory);

/* Folds the records whose keys it knows, and fills the parcel with the rest. */
void cache_take(Cache *cache, Records *records, Parcel *parcel);

/*
 * Fills the parcel with some groups from `*offset` on, which starts at 0; false if none is left.
 * Each probe's row is for cache_merge.
 */
bool cache_pack(const Cache *cache, size_t *offset, Parcel *parcel);
/* Adds the packed groups to `groups`. */
void cache_merge(const Cache *cache, const Probe *probes, size_t count, char *const *groups,
                 Store *store, Buffer *scratch);
void cache_clear(Cache *cache);

#endif
