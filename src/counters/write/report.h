/*
 * Reporting a tally: to the counter file, at the start, every second and at the end; or, inside
 * a streaming task, as reporter: lines on stderr. A report that is still open when the tool ends
 * is closed as failed, or as cut short by a closed pipe.
 */
#ifndef MR_COUNTERS_WRITE_REPORT_H
#define MR_COUNTERS_WRITE_REPORT_H

#include "counters/write/builtin.h"
#include "counters/write/file.h"

typedef enum { KIND_STAGE, KIND_RUN, KIND_TASK, KIND_ADD, KIND_COUNT } Kind;
/* STATE_DIED is never written: readers infer it. */
typedef enum { STATE_RUNNING, STATE_OK, STATE_PIPE, STATE_FAILED, STATE_DIED, STATE_COUNT } State;

extern const char *const kind_names[KIND_COUNT];
extern const char *const state_names[STATE_COUNT];

typedef struct Report {
	/* Set by the caller. */
	Kind kind;
	const char *name;
	Tally *tally;
	unsigned role;      /* of a stage or a task */
	bool is_launch;     /* counts as one launched task */
	bool runs_tasks;    /* which count as launched in its place */
	bool runs_stages;   /* which report their own time and memory */
	const char *parent; /* an id; NULL for the attempt that the tool runs in */

	char *id;
	uint64_t first_offset; /* in the file */
	uint64_t last_offset;
	size_t last_size;
	int64_t started;
	struct Report *next;
} Report;

/* Call first, with --counters or NULL, to choose where counts go. */
void choose_counter_route(const char *path);
/* NULL unless counts go to a file. */
const CounterFile *counter_file(void);
/* Whether counts go to whoever reads stderr. */
bool reports_to_stderr(void);
/* One reporter:counter: line; the group and name are escaped as in the file. */
void send_counter(Span group, Span name, int64_t value);

/* The report must stay where it is until it is closed. */
void report_open(Report *report);
void report_close(Report *report, State state);
/* Closes it as ok, and leaves it to be marked failed if the tool still fails. */
void report_succeed(Report *report);

#endif
