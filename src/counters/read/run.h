/* A shell pipeline as one attempt, all or nothing. */
#ifndef MR_COUNTERS_READ_RUN_H
#define MR_COUNTERS_READ_RUN_H

#include "counters/read/check.h"

typedef struct {
	const char *task_name;   /* or NULL */
	const char *output_path; /* or NULL */
	bool is_quiet;
	Check *checks;
	size_t check_count;
} RunOptions;

/* The path is that of --counters, or NULL. Returns only on success, and the tool must then end. */
void run_attempt(const char *counters_path, const RunOptions *options, const char *pipeline);

#endif
