/* Ways to choose a record's part. See also range.h, and hadoop/partitioners.h for the hashes. */
#ifndef MR_PARTITION_PARTITIONER_H
#define MR_PARTITION_PARTITIONER_H

#include "base/names.h"
#include "field/grid.h"
#include "input/block.h"

/* So that the names of parts have five digits, and sort as their numbers do. */
enum { MOST_PARTS = 100000 };

/* The first member of whatever implements it. */
typedef struct Partitioner {
	size_t part_count;
	/* Sets `parts[row]` for each row of a block. Workers call it at once, in any order. */
	void (*assign)(struct Partitioner *partitioner, size_t worker, const Block *block,
	               const Grid *grid, uint32_t *parts);
	Names *keys;       /* of the parts, if it finds them as it goes; or NULL */
	bool removes_tags; /* the first field is not part of the record */
} Partitioner;

/* Partitioners borrow their arguments, and last as long as the tool. */

/* A part for each regular expression, and a last one for keys that match none. */
Partitioner *rule_partitioner(const char *const *rules, size_t rule_count, size_t key_fields,
                              size_t workers);
/*
 * A part for each key, numbered as the input first has them; `part_count` is only their limit.
 * With `are_variables`, a key that the environment cannot hold is an error.
 */
Partitioner *keyed_partitioner(size_t key_fields, bool are_variables);
/* A record's first field is its part's number. Fails at the first that is not. */
Partitioner *tagged_partitioner(size_t part_count);

#endif
