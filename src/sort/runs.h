/* Sorted runs, all in one temporary file, and their merge in as many passes as memory demands. */
#ifndef MR_SORT_RUNS_H
#define MR_SORT_RUNS_H

#include "sort/merge.h"
#include "sys/spool.h"

typedef struct {
	uint64_t end;
	size_t longest; /* about the size of its longest line */
} Run;

typedef struct {
	Sink sink; /* write a run to it, then call runs_end_one */
	Tally *tally;
	Spool spool;
	size_t longest; /* in the run being written */
	Run *items;
	size_t count;
	size_t capacity;
} Runs;

Runs runs_new(Tally *tally);
/* The run's records count as spilled. */
void runs_end_one(Runs *runs, uint64_t records);
/* Leaves no runs. */
void runs_merge(Runs *runs, const SortRules *rules, size_t memory, Sink *out);

/* Merges sorted inputs, through runs if they are too many to open at once. */
void merge_inputs(Inputs inputs, const SortRules *rules, Sink *out);

#endif
