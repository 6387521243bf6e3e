/* Runs a built-in mapper over blocks in parallel, with its results in input order. */
#ifndef MR_MAP_ENGINE_H
#define MR_MAP_ENGINE_H

#include "counters/write/tally.h"
#include "map/mapper.h"

/*
 * `tally` gets the records read, the bad and empty ones, and --count; the caller meters `out`.
 * Calls may run at once.
 */
void map_source(Mapper mapper, Source *source, size_t threads, Sink *out, Tally *tally,
                Sink *rejects);

#endif
