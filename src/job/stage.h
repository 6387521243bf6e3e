/* What the options of every filter decide. It is constant once they are read, and passed down. */
#ifndef MR_JOB_STAGE_H
#define MR_JOB_STAGE_H

#include "counters/write/matches.h"
#include "input/bad.h"
#include "job/wire.h"

enum { STATUS_COUNT = 256 };

typedef struct {
	size_t key_fields;
	bool traces;
	BadPolicy bad;
	CountRules counts;
	Tally *tally; /* gets what the stage counts */
	const Wire *wire;
	const char *pipeline; /* -x, or NULL */
	size_t retries;
	bool is_ok_status[STATUS_COUNT]; /* of -e, besides 0 */
} Stage;

#endif
