/*
 * A user's command, run by the Hadoop Streaming protocol. It is a Sink: writing to it also takes
 * in whatever it prints, so nothing blocks whatever it reads or writes, and programs chain on one
 * thread. Its output is passed on in whole lines, by the record rules.
 */
#ifndef MR_JOB_PROGRAM_H
#define MR_JOB_PROGRAM_H

#include "base/options.h"
#include "job/shell.h"
#include "job/stage.h"

/* -e's companion, --ok-status. It fills a Stage. */
extern const OptionSet program_options;

/* Where what a program reports goes. */
typedef struct {
	Tally *tally;  /* gets counters, and the note "status" */
	Sink *rejects; /* gets the bad records that tools inside hand over, once it has ended */
} Reporter;

/*
 * Takes the reporter: lines among whole lines of stderr, and passes on the rest. The first
 * malformed one of a tool's run gets a warning.
 */
void reporter_take(const Reporter *reporter, Span lines);

typedef struct {
	Sink sink;
	const Stage *stage;
	const char *command;
	bool is_pipeline;
	Sink *out;
	Reporter reporter;
	char *handover; /* its $MR_REJECTS */
	Command processes;
	int64_t checked_at; /* when it was last asked whether it had ended, in ms */
	int fds[3];
	Buffer pending[3]; /* the unfinished lines of stdout and stderr */
} Program;

/* Runs `command` by command_start. It adds to `variables`. */
void program_start(Program *program, const Stage *stage, const char *command, bool is_pipeline,
                   Variables *variables, Sink *out, Reporter reporter);
/* Whether it is already known to have failed, so that feeding it is pointless. */
bool program_has_failed(const Program *program);

enum { MOST_CHAINED = 2 };

/* Waits a moment for the descriptor `input`, and passes on what they print. Some may be NULL. */
void programs_attend(Program *const programs[MOST_CHAINED], int input);
/* Ends its input and waits. Returns NULL, or a new text such as "'cat' exited with status 1". */
char *program_finish(Program *program);

#endif
