/* Batches made of another's rows: those that the steps kept, or those that --each repeats. */
#ifndef MR_MAP_REPEATS_H
#define MR_MAP_REPEATS_H

#include "expr/evaluate.h"
#include "input/json_paths.h"
#include "map/steps.h"

/* Fills `to`, which starts zeroed, with the first columns of the picked rows. Free its columns. */
void gather_rows(Rows *to, const Rows *from, size_t column_count, const Picks *picks);

/* One thread's, for one --each. Zero-initialise all but the first three members. */
typedef struct {
	const Step *step;
	BadRecords *bad;
	bool is_nested; /* it follows another, so a record may come as several rows */

	Rows rows;
	size_t barren; /* counts the rows that had no element */

	const Rows *from;
	const Picks *picks;
	const Value *texts;
	size_t next_pick;
	bool is_in_row; /* the last row that was begun may have more elements */
	Pattern *pattern;
	Span found[BATCH_ROWS]; /* of that row, and not yet in a batch */
	size_t found_count;

	/* For JSON arrays. */
	JsonCursor array;
	JsonPaths paths; /* into an element */
	Arena copies;    /* of the texts */
	Arena cells;     /* of one batch */
} Repeater;

/* `texts` hold the elements, at the places of their rows. All must last while it is in use. */
void repeater_begin(Repeater *repeater, const Rows *from, const Picks *picks, const Value *texts);
/* Puts the next batch in `rows`: a row for each element. False when there are no more. */
bool repeater_next(Repeater *repeater);
void repeater_free(Repeater *repeater);

#endif
