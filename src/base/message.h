/* Messages on stderr: one line each, led by the tool's name, with control bytes escaped. */
#ifndef MR_BASE_MESSAGE_H
#define MR_BASE_MESSAGE_H

#include "base/ending.h"
#include "base/process.h"

void warn(const char *format, ...) PRINTF_LIKE(1);
/*
 * Warns unless the run already has on this topic, a literal word such as "wide-row". A run is the
 * outermost tool and the tools that it starts, which mark their topics in $MR_WARNED.
 */
void warn_once(const char *topic, const char *format, ...) PRINTF_LIKE(2);
/* Whether warn_once was called on the topic in this process, so that looking further is idle. */
bool has_warned(const char *topic);
/* For the outermost tool: marks its topics, past and future, in what its tasks get as $MR_WARNED.
 */
void share_warnings(const char *directory);

/* These end the tool, from any thread; only the first failure is printed. */

/* The data, a user's program or a check failed: status 1. */
_Noreturn void fail_data(const char *format, ...) PRINTF_LIKE(1);
/* Wrong usage, or other trouble that errno does not describe: status 2. */
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE(1);
/* A system call failed: adds errno's text, status 2. */
_Noreturn void fail_system(const char *format, ...) PRINTF_LIKE(1);

/* Fails on an error; a closed pipe ends the tool quietly. */
void write_all(int fd, Span bytes, const char *name);

/* The start of `text`, fit for a message. Valid until this thread's fourth next call. */
const char *excerpt(Span text);

#endif
