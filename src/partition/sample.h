/* Cuts that share the input out evenly. They depend on nothing but its records and their order. */
#ifndef MR_PARTITION_SAMPLE_H
#define MR_PARTITION_SAMPLE_H

#include "base/sink.h"
#include "input/block.h"
#include "partition/cuts.h"

/* Copies all of `source` to `copy`. With few different keys, it finds fewer cuts than it could use.
 */
void sample_cuts(Cuts *cuts, const Order *order, size_t part_count, Source *source, Sink *copy);

#endif
