/*
 * Shell pipelines in which no failure goes unseen. Under bash the first command that fails ends
 * the script, unless all that it met was a closed pipe. Another shell with pipefail cannot tell
 * whether a closed pipe hides a failure, so there that fails too.
 */
#ifndef MR_JOB_SHELL_H
#define MR_JOB_SHELL_H

#include "sys/child.h"

/* As child_start; threads may call it at once. Fails if no shell has pipefail. */
pid_t shell_start(const char *pipeline, const int streams[3], const Variables *variables);
/* Judges its wait status. */
bool shell_succeeded(int status);

#endif
