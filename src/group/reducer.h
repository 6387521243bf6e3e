/*
 * Reducing records whose equal keys are adjacent. Groups that lie wholly inside a block are
 * finished on any thread; only a block's first and last go through the one open group.
 */
#ifndef MR_GROUP_REDUCER_H
#define MR_GROUP_REDUCER_H

#include "aggregate/plan.h"
#include "input/block.h"

typedef struct Reducer Reducer;

/* `checks` makes a key that comes back an error. */
Reducer *reducer_new(const Plan *plan, bool checks, Sink *out);
/* Give it records by one of these two. */
void reducer_read(Reducer *reducer, Source *source);
Sink *reducer_sink(Reducer *reducer);
/* Writes the last group, and frees the reducer. */
void reducer_finish(Reducer *reducer);

#endif
