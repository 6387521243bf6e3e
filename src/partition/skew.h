/* Notes in a stage's report that show how evenly records were shared out. */
#ifndef MR_PARTITION_SKEW_H
#define MR_PARTITION_SKEW_H

#include "counters/write/tally.h"

/* Notes "parts", and "part NAME" with the records of each of the 64 largest, largest first. `keys`
 * is as for part_name. */
void note_skew(Tally *tally, const uint64_t *records, size_t part_count, const Names *keys);

#endif
