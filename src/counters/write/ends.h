/*
 * The ends of a stage: the pipes and files that it reads and writes, as its notes `from` and `to`
 * name them. Two stages that name the same one are neighbours. See mr-counters(5).
 */
#ifndef MR_COUNTERS_WRITE_ENDS_H
#define MR_COUNTERS_WRITE_ENDS_H

#include "counters/write/tally.h"

#define PIPE_END "pipe:"
#define FILE_END "file:"

/* Zero-initialise it. */
typedef struct {
	Buffer words;
	size_t count;
} Ends;

/* These pass over what is no pipe or file, empty files, and whatever is too many for a note. */
void ends_add(Ends *ends, const char *path, int fd); /* as stat_path_or_fd takes them */
void ends_add_directory(Ends *ends, const char *path);

/* Sets the note `key`, and empties `ends`. */
void ends_note(Ends *ends, Tally *tally, const char *key);

/* For a task: the descriptors by which it feeds its pipeline, and takes in what that prints. */
void note_task_ends(Tally *tally, int to, int from);

#endif
