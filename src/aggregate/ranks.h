/* Finding the values of two neighbouring ranks, in memory or spilled, without sorting them all. */
#ifndef MR_AGGREGATE_RANKS_H
#define MR_AGGREGATE_RANKS_H

#include "aggregate/aggregate.h"

typedef struct {
	const Spool *spilled; /* a line for each; if NULL, they are in the array */
	Decimal *array;       /* may be reordered */
	uint64_t count;
	const Wide *centre; /* if not NULL, each value stands for its distance from this */
} Values;

/*
 * Gives the values of that rank and the next, counted from 0 in ascending order. The last rank is
 * its own next.
 */
void find_ranks(const Values *values, uint64_t rank, Decimal found[2], Arena *arena);

#endif
