/* Parts that are ranges of keys. A cut is the key at which one range ends and the next begins. */
#ifndef MR_PARTITION_RANGE_H
#define MR_PARTITION_RANGE_H

#include "partition/partitioner.h"
#include "sort/order.h"

/* Fails unless the file holds `part_count` - 1 sound cuts. */
Partitioner *listed_range_partitioner(size_t part_count, Order order, const char *path);
/*
 * Chooses cuts that share `*source` out evenly, and depend on nothing but its records and their
 * order. It reads them all, and puts a source with the same records in its place.
 */
Partitioner *sampled_range_partitioner(size_t part_count, Order order, Source **source);

#endif
