/* The tests of mr-reduce --where, checked against the fields of a plan's results. */
#ifndef MR_AGGREGATE_WHERE_H
#define MR_AGGREGATE_WHERE_H

#include "aggregate/plan.h"
#include "expr/check.h"

/* Zero-initialise it. It must not move once it is checked. */
typedef struct Where {
	struct WhereTest {
		const char *text;
		const Node *node;
	} * tests;
	size_t count;
	size_t capacity;

	/* Set by where_check. */
	const Plan *plan;
	Scope scope;
	Selectors columns;           /* each a numbered field, the last one or the whole line */
	bool reads[MOST_AGGREGATES]; /* for each output, whether a test needs it */
	size_t read_count;
} Where;

/* The text must last. */
void where_add(Where *where, const char *text);
/* Fails with a usage error on a mistake in a test. */
void where_check(Where *where, const Plan *plan);

#endif
