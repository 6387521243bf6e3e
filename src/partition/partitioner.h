/* Ways to choose a record's part. The hashes are in hadoop/keys.h. */
#ifndef MR_PARTITION_PARTITIONER_H
#define MR_PARTITION_PARTITIONER_H

#include "base/names.h"
#include "sort/order.h"

/* So that the names of parts have five digits, and sort as their numbers do. */
enum { MOST_PARTS = 100000 };

/* The first member of whatever implements it. */
typedef struct Partitioner {
	size_t part_count;
	/* Sets `parts[row]` for each row of a block. Workers call it at once, in any order. */
	void (*assign)(struct Partitioner *partitioner, size_t worker, const Block *block,
	               const Grid *grid, uint32_t *parts);
	/* If not NULL, it must read all records first. Returns a source that has them again. */
	Source *(*sample)(struct Partitioner *partitioner, Source *source);
	Names *keys;       /* of the parts, if it finds them as it goes; or NULL */
	bool removes_tags; /* the first field is not part of the record */
} Partitioner;

/* Partitioners borrow their arguments, and last as long as the tool. */

/* A part for each regular expression, and a last one for keys that match none. */
Partitioner *rule_partitioner(const char *const *rules, size_t rule_count, size_t key_fields);
/*
 * A part for each key, numbered as the input first has them; `part_count` is only their limit.
 * With `are_variables`, a key that the environment cannot hold is an error.
 */
Partitioner *keyed_partitioner(size_t key_fields, bool are_variables);
/* A record's first field is its part's number. Fails at the first that is not. */
Partitioner *tagged_partitioner(size_t part_count);
/*
 * A part for each range of keys. The cuts between them are the lines of a file or, if `path` is
 * NULL, come from a sample that depends on nothing but the records and their order.
 */
Partitioner *range_partitioner(size_t part_count, Order order, const char *path);

#endif
