/* A part for each key, numbered in the order that the input first has them. */
#ifndef MR_PARTITION_KEYED_H
#define MR_PARTITION_KEYED_H

#include "base/names.h"
#include "partition/partitioner.h"

/*
 * Adds the keys to `keys`; its `part_count` is only the limit on them. With `are_variables`, a key
 * that the environment cannot hold is an error.
 */
Partitioner *keyed_partitioner(Names *keys, size_t key_fields, bool are_variables);

#endif
