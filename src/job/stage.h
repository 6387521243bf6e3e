/* What the options of every filter decide. It is constant once they are read, and passed down. */
#ifndef MR_JOB_STAGE_H
#define MR_JOB_STAGE_H

#include "input/bad.h"

typedef struct {
	size_t key_fields;
	bool traces;
	BadPolicy bad;
	Tally *tally; /* gets what the stage counts */
} Stage;

#endif
