/* An output directory, which is built aside and appears whole. A tool has one at most. */
#ifndef MR_PARTITION_DIRECTORY_H
#define MR_PARTITION_DIRECTORY_H

#include "base/temp.h"

typedef struct {
	const char *name; /* as given, for messages */
	char *target;
	bool may_replace; /* an earlier output, and nothing else */
	Temp *temp;
} Directory;

/* Fails at once if `path` could not be published. */
void directory_begin(Directory *directory, const char *path, bool may_replace);
/* Opens a file in it, to append. Threads may call it at once. */
int directory_open(const Directory *directory, const char *name, bool is_new);
/*
 * Adds _SUCCESS, and puts it in place. If that fails, an earlier output stays. Inside an attempt it
 * adds _PENDING, and leaves the rest to the journal.
 */
void directory_publish(Directory *directory);

#endif
