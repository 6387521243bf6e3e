/* What a program says on stderr: reporter: lines are taken, and the rest is passed on. */
#ifndef MR_JOB_REPORTER_H
#define MR_JOB_REPORTER_H

#include "base/sink.h"
#include "counters/write/tally.h"

#define REPORTER_PREFIX "reporter:"

typedef struct {
	Tally *tally;  /* gets counters, and the note "status" */
	Sink *rejects; /* gets the bad records that tools inside hand over, once it has ended */
} Reporter;

/* `lines` are whole. The first malformed reporter: line of a tool's run gets a warning. */
void reporter_take(const Reporter *reporter, Span lines);
/* Writes to stderr, never in the midst of what another task is saying. */
void reporter_pass_on(Span text);

#endif
