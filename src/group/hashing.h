/*
 * Grouping unsorted records in memory. Threads read blocks side by side. Keys are shared out over
 * several tables, each of which takes the blocks in order, so values keep their input order.
 */
#ifndef MR_GROUP_HASHING_H
#define MR_GROUP_HASHING_H

#include "aggregate/plan.h"
#include "input/block.h"

/*
 * Writes combined groups in the order first seen, early if memory runs out. `keeps_order` holds to
 * that order even then, at the cost of using one table. Returns whether any were plain.
 */
bool combine_source(const Plan *plan, bool keeps_order, Source *source, Sink *out);

/* Writes each group's results, in key order. Spills if memory runs out. */
void reduce_unsorted(const Plan *plan, Source *source, Sink *out);

#endif
