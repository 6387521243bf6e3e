/*
 * Shell pipelines in which no failure goes unseen. Under bash the first command that fails ends
 * the script, unless all that it met was a closed pipe. Another shell with pipefail cannot tell
 * whether a closed pipe hides a failure, so there that fails too.
 */
#ifndef MR_JOB_SHELL_H
#define MR_JOB_SHELL_H

#include "sys/child.h"

/*
 * As child_start, but they add to `variables`: the tools inside share this one's warn_once.
 * Threads may call them at once. The first fails if no shell has pipefail.
 */
pid_t shell_start(const char *pipeline, const int streams[3], Variables *variables);
/* A user's program, under plain sh. It does not see the counter file, and so reports on stderr. */
pid_t command_start(const char *command, const int streams[3], Variables *variables);
/* Takes a pipeline's wait status. */
bool shell_succeeded(int status);

#endif
