/* What the system gives a process. Nothing here allocates or fails, so failures can use it. */
#ifndef MR_BASE_PROCESS_H
#define MR_BASE_PROCESS_H

#include "base/span.h"

extern const char *tool_name;

/* A variable's value; NULL if it is unset or empty. */
const char *environment(const char *name);
/* Milliseconds since 1970. */
int64_t clock_ms(void);
/* Starts a detached thread with a modest stack. Returns 0, or the error's number. */
int thread_start(void *(*body)(void *), void *argument);

/* Whether a call that just failed should be made again; waits for `event` if that is lacking. */
bool should_retry(int fd, short event);
/* False, with errno set, unless everything was written. */
bool try_write(int fd, Span bytes);

#endif
