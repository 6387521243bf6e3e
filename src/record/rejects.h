/*
 * Saving bad records. A reject travels as "PATH<tab>LINE". A tool inside a task hands its rejects
 * to the tool that runs the task, on stderr, so that tasks can share one file, in order, and a
 * failed attempt leaves none.
 */
#ifndef MR_RECORD_REJECTS_H
#define MR_RECORD_REJECTS_H

#include "base/sink.h"

#define REJECT_PREFIX "reporter:reject:"

/* Where rejects end up. */
extern Sink rejects_sink;

/* Sets the policy, and empties the file. */
void rejects_open(const char *path);
void rejects_close(void);

void add_reject(Buffer *to, const char *file, uint64_t line, const char *reason, Span record);

#endif
