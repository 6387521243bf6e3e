/*
 * Reducing records whose equal keys are adjacent. Groups that lie wholly inside a block are
 * finished on any thread; only a block's first and last go through the one open group.
 */
#ifndef MR_GROUP_REDUCER_H
#define MR_GROUP_REDUCER_H

#include "aggregate/plan.h"
#include "sort/sorter.h"

/* `checks` makes a key that comes back an error. */
void reduce_adjacent(const Plan *plan, bool checks, Source *source, Sink *out);
/* Drains a sorter that orders by the key. */
void reduce_sorter(const Plan *plan, Sorter *sorter, Sink *out);

#endif
