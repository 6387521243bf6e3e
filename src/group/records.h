/* A block's records with their values read, a column at a time, and their folding into groups. */
#ifndef MR_GROUP_RECORDS_H
#define MR_GROUP_RECORDS_H

#include "aggregate/plan.h"
#include "field/grid.h"

/* One thread's. Zero-initialise it. */
typedef struct {
	const Plan *plan;
	const Block *block;
	Grid grid;
	uint32_t *rows; /* those that are neither empty nor bad */
	size_t count;

	uint8_t *kinds; /* by row */
	void **columns; /* of Decimal or of Span, by row */
	size_t capacity;
	size_t listed_in_full; /* up to here, rows[i] is i */
	bool is_regular;       /* every row has values, in all the fields needed */
	bool has_partials;
	bool has_missing;
	uint64_t empty_lines;
	uint64_t missing_values;
	BadRecords bad;
	Arena arena;
	Buffer scratch;
} Records;

void records_read(Records *records, const Plan *plan, const Block *block);
/* Counts the block and deals with its bad records. Call for blocks in input order. */
void records_settle(Records *records);
/* Adds rows[i] to the states at groups[i], in order. */
void records_fold(Records *records, const uint32_t *rows, char *const *groups, size_t count,
                  Store *store);
void records_free(Records *records);

#endif
