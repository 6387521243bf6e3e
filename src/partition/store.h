/* Parts kept for later: in memory while they fit, and beyond that in one file that has no name. */
#ifndef MR_PARTITION_STORE_H
#define MR_PARTITION_STORE_H

#include "base/sink.h"
#include "counters/write/tally.h"
#include "field/grid.h"
#include "input/block.h"

typedef struct PartStore PartStore;

/* `tally` gets RECORDS_OUT and BYTES_OUT. Parts that get no record cost next to nothing. */
PartStore *part_store_new(size_t part_count, size_t memory, Tally *tally);
/* Adds each row to `parts[row]`. Every block must come, for their numbers keep them in order. */
void part_store_add(PartStore *store, const Block *block, const Grid *grid, const uint32_t *parts);
uint64_t part_store_records(const PartStore *store, size_t part);
/* Writes a part as whole lines. Once all is added, threads may call it at once, and again. */
void part_store_replay(const PartStore *store, size_t part, Sink *sink);
void part_store_free(PartStore *store);

#endif
