/* Takes blocks through decoder, steps and mapper in parallel, with the results in input order. */
#ifndef MR_MAP_ENGINE_H
#define MR_MAP_ENGINE_H

#include "job/stage.h"
#include "map/plan.h"

/*
 * The stage's tally gets the records read, the bad and empty ones, and what --count and the steps
 * count; the caller meters `out`. Calls may run at once.
 */
void map_source(const Stage *stage, const MapPlan *plan, Source *source, size_t threads, Sink *out);

#endif
