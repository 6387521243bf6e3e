/*
 * The one task pool. It runs tasks side by side, each as one or more attempts, and passes on the
 * output, bad records and counts of good attempts only, in task order.
 */
#ifndef MR_JOB_TASKS_H
#define MR_JOB_TASKS_H

#include "counters/write/report.h"
#include "job/program.h"
#include "sys/spool.h"

/* -x --retries. They fill a Stage. */
extern const OptionSet task_options;

/* What one task may keep in memory, in each Spool. */
size_t task_spool_memory(void);

typedef struct Task {
	Sink out; /* an attempt writes its records here */
	size_t number;

	/* Set by `plan`. */
	char *name; /* for people: "logs/a.gz", "part-00003"; the pool frees it */
	void *work;

	/* Fresh for each attempt. */
	Variables variables; /* Hadoop's task variables; add to them */
	Reporter reporter;   /* its tally is merged into the stage's if the attempt ends well */

	struct TaskPool *pool;
	Report report;
	Spool output;
	Spool rejects;
	Buffer header; /* under -N, the first line that the attempt printed */
	bool is_header_settled;
} Task;

typedef struct TaskPool {
	Role role;    /* ROLE_MAP or ROLE_REDUCE */
	size_t count; /* of tasks, or 0 if not known beforehand */
	const Stage *stage;
	Report *report; /* the stage's */
	Sink *out;
	bool writes_elsewhere; /* so `out` gets no header either */
	void *context;
	/* Called in task order, one at a time. False if there are no more tasks. */
	bool (*plan)(void *context, Task *task);
	/* Returns NULL, or what program_finish returned. Retries call it again. */
	char *(*attempt)(void *context, Task *task);
	/* Frees `work` once the task has succeeded; may be NULL. */
	void (*release)(void *context, Task *task);

	struct TaskQueue *state;
} TaskPool;

/* Set `runs_tasks` before the stage's report opens. A task that fails for good ends the tool. */
void task_pool_run(TaskPool *pool);

/*
 * The first unfinished task needs no spool, unless it may be done again. Returns whether this is
 * such a task, and if so passes on what it has written.
 */
bool task_catch_up(Task *task);

/* The stage's, for records that an attempt reads itself. */
BadPolicy task_bad_policy(const Task *task);

/*
 * Starts -x for an attempt, and gives it the header, which is empty without -N. Tools in it report
 * as part of the attempt, and share its memory.
 */
void task_start_pipeline(Task *task, Program *program, Sink *out, Span header);

/*
 * Under -N all tasks must print the same line first, which the pool prints once. Returns `lines`
 * without it. `task->out` calls this; so must an attempt that writes elsewhere.
 */
Span task_take_header(Task *task, Span lines);

#endif
