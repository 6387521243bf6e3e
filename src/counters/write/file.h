/* The shared counter file: its header and its locks. mr-counters(5) describes the format. */
#ifndef MR_COUNTERS_WRITE_FILE_H
#define MR_COUNTERS_WRITE_FILE_H

#include "base/buffer.h"

#define COUNTER_MAGIC "#mr-counters\t"

/*
 * Closing any descriptor of a file drops the process's locks on it, so a writer must use this
 * one for reading too.
 */
typedef struct {
	const char *path;
	int fd;
	bool is_regular; /* a pipe or a device can only be written to in sequence */
} CounterFile;

/* Opens it for writing, creating it if need be. Another kind of file is refused, untouched. */
CounterFile counter_file_create(const char *path);
/* Opens it for reading; "-" is stdin. */
CounterFile counter_file_open(const char *path);

/* F_RDLCK, F_WRLCK or F_UNLCK. The functions below need it held. */
void counter_file_lock(const CounterFile *file, int type);

uint64_t counter_file_size(const CounterFile *file);
/* Returns where the report begins. If it cannot be written whole, none of it stays. */
uint64_t counter_file_append(const CounterFile *file, Span report);
/* Writes over an earlier report of the same size and id; false if that is no longer there. */
bool counter_file_rewrite(const CounterFile *file, Span report, uint64_t offset, size_t id_end);
/* Adds the file from `offset` on. */
void counter_file_read(const CounterFile *file, uint64_t offset, Buffer *to);

/* A writer shows that it lives by a lock that its id selects. A process cannot see its own. */
void mark_alive(const CounterFile *file, Span id, bool alive);
bool is_alive(const CounterFile *file, Span id);

#endif
