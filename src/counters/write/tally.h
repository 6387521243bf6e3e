/* What one stage or task has counted so far. Zero-initialise it. Threads may share one;
 * add per block, not per record. */
#ifndef MR_COUNTERS_WRITE_TALLY_H
#define MR_COUNTERS_WRITE_TALLY_H

#include "base/buffer.h"
#include "base/names.h"

/* What every tool measures. A stage's role decides which of Hadoop's names each one gets. */
typedef enum {
	RECORDS_IN,
	RECORDS_OUT,
	BYTES_IN,
	BYTES_OUT,
	GROUPS_IN,
	SPILLED_RECORDS,
	BAD_RECORDS,
	EMPTY_LINES,
	HEADER_LINES,
	COMMENT_LINES,
	MISSING_VALUES,
	FILTERED_RECORDS,
	NO_ELEMENTS,
	FILTERED_GROUPS,
	BAD_GROUPS, /* results, which BAD_RECORDS counts too */
	MEASURE_COUNT
} Measure;

enum { MOST_COUNTERS = 10000 };

typedef struct {
	_Atomic uint64_t measures[MEASURE_COUNT];
	/* The rest is used under lock_exit, as the last report reads it. */
	Names counters; /* "GROUP\tNAME", each escaped as in the counter file */
	int64_t *values;
	size_t value_capacity;
	Names note_keys;
	Buffer *notes; /* escaped */
	size_t note_capacity;
} Tally;

/* Adds to a named counter; fails on overflow, and past MOST_COUNTERS. */
void tally_count(Tally *tally, Span group, Span name, int64_t amount);
/* Sets a fact that is not added up, such as a status text. */
void tally_note(Tally *tally, const char *key, Span value);
void tally_note_number(Tally *tally, const char *key, uint64_t value);
/* Adds the measures and counters of `from`, which no thread uses any more. */
void tally_merge(Tally *into, const Tally *from);
void tally_free(Tally *tally);

#endif
