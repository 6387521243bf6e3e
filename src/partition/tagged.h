/* Records that name their own part, in their first field. */
#ifndef MR_PARTITION_TAGGED_H
#define MR_PARTITION_TAGGED_H

#include "partition/partitioner.h"

/* Fails at the first record whose tag is no part's number. */
Partitioner *tagged_partitioner(size_t part_count);
/* Sets `to` to the grid's lines without their first fields. */
void remove_tags(Buffer *to, const Grid *grid);

#endif
