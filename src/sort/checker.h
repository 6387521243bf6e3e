/* Checking that input is sorted, and counting it as it passes. */
#ifndef MR_SORT_CHECKER_H
#define MR_SORT_CHECKER_H

#include "input/block.h"
#include "sort/batch.h"

typedef enum { CHECK_ALOUD, CHECK_QUIETLY, CHECK_FOR_MERGE } CheckPurpose;

/* Set the first three members, and zero the rest. */
typedef struct {
	const Order *order;
	CheckPurpose purpose;
	bool refuses_repeats;
	Grid grid;
	Batch batch;
} Checker;

/* Where one input has got to. Zero-initialise it. */
typedef struct {
	Buffer key;
	bool is_set;
} LastKey;

/* Fails at a record that is out of order. Adds to RECORDS_IN. */
void checker_take(Checker *checker, const Block *block, LastKey *last);
void checker_free(Checker *checker);

/* Takes all of a source, and frees the checker. */
void check_sorted(Checker checker, Source *source);

#endif
