/*
 * Shell pipelines in which no failure goes unseen. Under bash the first command that fails ends
 * the script, unless all that it met was a closed pipe. Another shell with pipefail cannot tell
 * whether a closed pipe hides a failure, so there that fails too.
 */
#ifndef MR_JOB_SHELL_H
#define MR_JOB_SHELL_H

#include "job/words.h"
#include "sys/child.h"

/*
 * As child_start, but it adds to `variables`: the tools inside share this one's warn_once.
 * Threads may call it at once. It fails if no shell has pipefail.
 */
pid_t shell_start(const char *pipeline, const int streams[3], Variables *variables);
/* Takes a pipeline's wait status. */
bool shell_succeeded(int status);

/* The processes of a user's command: a shell, or the programs themselves if it needs none. */
typedef struct {
	pid_t pids[MOST_COMMANDS];
	size_t count;
	size_t reaped;
	bool excuses_closed_pipes;
	int status; /* once it has ended: the wait status of the first that failed, or 0 */
} Command;

/*
 * A pipeline runs as under shell_start. Any other command runs as under plain sh; it does not see
 * the counter file, and so reports on stderr.
 */
Command command_start(const char *text, bool is_pipeline, const int streams[3],
                      Variables *variables);
/* Takes note of the processes that have ended, or waits for all. */
void command_reap(Command *command, bool waits);

static inline bool command_has_ended(const Command *command)
{
	return command->reaped == command->count;
}

#endif
