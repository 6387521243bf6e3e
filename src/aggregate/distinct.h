/* distinct, unique and mode, and their state: the texts of a group, each with how often it came. */
#ifndef MR_AGGREGATE_DISTINCT_H
#define MR_AGGREGATE_DISTINCT_H

#include "aggregate/aggregate.h"

/* Zero-initialise it. */
typedef struct {
	struct Member *members;
	uint32_t count;
	uint32_t capacity; /* a power of two */
} Multiset;

/* `text` is padded. False if its count grows past MOST_VALUES. */
bool multiset_add(Multiset *set, Span text, uint64_t count, Arena *arena);

/* In byte order. `scratch` is overwritten. */
void multiset_visit_sorted(const Multiset *set, Buffer *scratch, Visit *visit, void *context);
/* Visits each distinct text once, in byte order: of the result's spill, if any, else of `set`. */
void visit_distinct(const Result *result, const Multiset *set, Visit *visit, void *context);

uint64_t count_distinct(const Result *result, const Multiset *set);

#endif
