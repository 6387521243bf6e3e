/* The pipelines that a ledger's stages form. Like pipelines are added up into one. */
#ifndef MR_COUNTERS_READ_CHART_H
#define MR_COUNTERS_READ_CHART_H

#include "counters/read/ledger.h"

typedef struct {
	struct Pipeline *first;
	struct Pipeline *last;
} Pipelines;

/* One stage of a pipeline, over all its copies. */
typedef struct {
	Span name; /* escaped */
	uint64_t in, out, bad, empty, spilled;
	uint64_t states[STATE_COUNT]; /* how many copies are in each */
	uint64_t part_count;
	Names part_names; /* of those that were noted; escaped */
	uint64_t *part_records;
	size_t part_capacity;
	Pipelines nested; /* what its tasks ran */
} Step;

typedef struct Pipeline {
	struct Pipeline *next;
	uint64_t copies;
	size_t step_count;
	Step steps[];
} Pipeline;

enum { DEEPEST_NESTING = 32 };

typedef struct {
	Pipelines outermost;
	Names shapes;
	Pipeline **pipelines; /* numbered as the shapes */
	size_t capacity;
} Chart;

/* Leaves out what was replaced, or is nested too deep. The judged ledger must outlive it. */
Chart chart_of(const Ledger *ledger);
void chart_free(Chart *chart);

#endif
