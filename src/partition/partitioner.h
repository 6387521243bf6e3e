/* Ways to choose a record's part. Each is one file. */
#ifndef MR_PARTITION_PARTITIONER_H
#define MR_PARTITION_PARTITIONER_H

#include "field/grid.h"
#include "input/block.h"
#include "partition/cuts.h"

/* So that the names of parts have five digits, and sort as their numbers do. */
enum { MOST_PARTS = 100000 };

/* The first member of whatever implements it. */
typedef struct Partitioner {
	size_t part_count;
	/* Sets `parts[row]` for each row of a block. Workers call it at once, in any order. */
	void (*assign)(struct Partitioner *partitioner, size_t worker, const Block *block,
	               const Grid *grid, uint32_t *parts);
} Partitioner;

/* Hadoop's HashPartitioner, over the first `key_fields` fields. */
Partitioner *hash_partitioner(size_t part_count, size_t key_fields);

/* These borrow their arguments, and last as long as the tool. */

/* Hadoop's KeyFieldBasedPartitioner. `keys` see only the first `key_fields` fields. */
Partitioner *keyfield_partitioner(size_t part_count, KeyDefs keys, size_t key_fields);
/* Hashes the unpacked keys of pairs: by `keys` if there are any, else as the settings say. */
Partitioner *pair_partitioner(size_t part_count, KeyDefs keys);
/* A part for each regular expression, and a last one for keys that match none. */
Partitioner *rule_partitioner(const char *const *rules, size_t rule_count, size_t key_fields,
                              size_t workers);
/* The part is the number of cuts at or before the key. There are fewer cuts than parts. */
Partitioner *range_partitioner(size_t part_count, const Order *order, const Cuts *cuts);

#endif
