/* Bad records: they stop the job with a likely cure, or are counted and perhaps saved. */
#ifndef MR_INPUT_BAD_H
#define MR_INPUT_BAD_H

#include "base/sink.h"
#include "counters/write/builtin.h"
#include "input/block.h"
#include "parallel/pool.h"

typedef struct {
	bool skips;
	const char *rejects_path; /* absolute, or NULL */
	bool follows_a_stage;     /* so the lines of stdin are not those of the task's input */
	Sink *rejects;            /* also takes those of the tools inside programs */
	/* In a task: a record stops the job only at this ticket, as an earlier task may have one.
	 */
	Turn *turn;
	uint64_t ticket;
} BadPolicy;

typedef struct {
	const char *reason; /* its counter in BAD_GROUP; it must last */
	Span record;        /* in the block, without its last LF */
	size_t field;       /* from 1: the one that is missing or no number */
	Span value;
} BadRecord;

/* Those of one block, in any order. Zero-initialise it. */
typedef struct {
	BadRecord *items;
	size_t count;
	size_t capacity;
	const char *earliest; /* where the first of them starts */
	Buffer explanation;   /* of that one; empty if its reason says enough */
} BadRecords;

void bad_add(BadRecords *bad, BadRecord record);
/* Whether a message would be about this record, if it were added. */
bool bad_is_earliest(const BadRecords *bad, Span record);
/* Room to say what is wrong with the record just added; NULL if no message can be about it. */
Buffer *bad_explanation(BadRecords *bad);
/* Applies the policy and empties the list. Call for blocks in input order. */
void bad_settle(BadRecords *bad, const Block *block, const BadPolicy *policy, Tally *tally);
void bad_free(BadRecords *bad);

#endif
