/* Checking that input is sorted, and merging sorted sources on every thread. */
#ifndef MR_SORT_MERGE_H
#define MR_SORT_MERGE_H

#include "base/sink.h"
#include "job/stage.h"
#include "sort/order.h"

typedef struct {
	const Stage *stage;
	Order order;
	bool unique;   /* keep only the first of equal keys */
	bool traces;   /* show what is read, under --trace */
	uint64_t top;  /* keep only this many of each of the order's groups; 0 for all */
	uint64_t head; /* keep only this many records; UINT64_MAX for all */
} SortRules;

/* Keeps every record, in the order of the stage's key. */
static inline SortRules by_key(const Stage *stage)
{
	return (SortRules){
		.stage = stage, .order = order_by_fields(stage->key_fields), .head = UINT64_MAX};
}

/*
 * On a tie, the earlier source comes first. A source that reads an input adds to RECORDS_IN, and
 * fails the tool if it is out of order. Returns the number of records written.
 */
uint64_t merge_sources(const SortRules *rules, Source *const *sources, size_t count, Sink *out);

typedef enum { CHECK_ALOUD, CHECK_QUIETLY, CHECK_FOR_MERGE } CheckPurpose;

/* Fails at a record that is out of order or, under `unique`, repeats a key. Adds to RECORDS_IN. */
void check_sorted(const SortRules *rules, CheckPurpose purpose, Source *source);

#endif
