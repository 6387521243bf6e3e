/* Merging sorted sources, on every thread. */
#ifndef MR_SORT_MERGE_H
#define MR_SORT_MERGE_H

#include "base/sink.h"
#include "input/block.h"
#include "sort/order.h"

typedef struct {
	const Order *order;
	bool unique;   /* keep only the first of equal keys */
	bool traces;   /* show what is read, under --trace */
	uint64_t head; /* keep only this many records; UINT64_MAX for all */
} SortRules;

/*
 * On a tie, the earlier source comes first. A source that reads an input adds to RECORDS_IN, and
 * fails the tool if it is out of order. Returns the number of records written.
 */
uint64_t merge_sources(const SortRules *rules, Source *const *sources, size_t count, Sink *out);

#endif
