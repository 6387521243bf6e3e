/*
 * Map tasks: one for each file or split. A split ends with the first record that reaches the
 * split size, so splits depend on nothing but the input. A compressed or converted file is one.
 */
#ifndef MR_MAP_SPLITS_H
#define MR_MAP_SPLITS_H

#include "counters/write/report.h"
#include "map/engine.h"

typedef struct {
	MapPlan plan;
	const char *command; /* -e, which takes the mapper's records; or NULL */
	size_t split_size;
	Span header; /* under -N, the line that each task starts with */
} MapJob;

/* Runs the job on the task pool. It counts for the stage, so `out` needs no meter. */
void map_in_tasks(const Stage *stage, MapJob job, Inputs inputs, Report *report, Sink *out);

#endif
