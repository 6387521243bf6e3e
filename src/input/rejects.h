/*
 * Saving bad records. A reject travels as "PATH<tab>LINE". A tool inside a task adds its rejects
 * to the file $MR_REJECTS, for the tool or the mr.mk that runs the task, so that tasks can share
 * one file, in order, and a failed attempt leaves none.
 */
#ifndef MR_INPUT_REJECTS_H
#define MR_INPUT_REJECTS_H

#include "base/names.h"
#include "base/sink.h"

/* Where a tool's rejects end up: the files that they name, or else $MR_REJECTS. */
typedef struct {
	Sink sink;
	Names paths;
	int *descriptors; /* one for each path */
	size_t capacity;
	int handover; /* -1 until it is opened */
} RejectFiles;

RejectFiles rejects_new(void);
/* Empties a file, and returns its path as rejects name it. Call before any input is read. */
const char *rejects_open(RejectFiles *files, const char *path);
void rejects_close(RejectFiles *files);

/* Moves what an ended program's tools left in their $MR_REJECTS, if anything, to `sink`. */
void rejects_collect(const char *handover, Sink *sink);

#endif
