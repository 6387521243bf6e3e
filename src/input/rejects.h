/*
 * Saving bad records. A reject travels as "PATH<tab>LINE". A tool inside a task adds its rejects
 * to the file $MR_REJECTS, for the tool or the mr.mk that runs the task, so that tasks can share
 * one file, in order, and a failed attempt leaves none.
 */
#ifndef MR_INPUT_REJECTS_H
#define MR_INPUT_REJECTS_H

#include "base/sink.h"

/* Where rejects end up. */
extern Sink rejects_sink;

/* Empties the file, and returns its path for add_reject. Call before any input is read. */
const char *rejects_open(const char *path);
void rejects_close(void);

void add_reject(Buffer *to, const char *path, const char *file, uint64_t line, const char *reason,
                Span record);

/* Moves what an ended program's tools left in their $MR_REJECTS, if anything, to `sink`. */
void rejects_collect(const char *handover, Sink *sink);

#endif
