/* An output directory, which is built aside and appears whole. A tool has one at most. */
#ifndef MR_PARTITION_DIRECTORY_H
#define MR_PARTITION_DIRECTORY_H

#include "base/names.h"
#include "base/sink.h"
#include "sys/temp.h"

typedef struct {
	const char *name; /* as given, for messages */
	char *target;
	bool may_replace; /* an earlier output, and nothing else */
	Temp *temp;
	Buffer listed; /* the lines of _SUCCESS */
} Directory;

/* The one writer of a part. Threads may each have one at once. */
typedef struct {
	Sink sink;
	int fd;
	char *shown; /* for messages */
} PartFile;

typedef enum { PART_CREATE, PART_APPEND, PART_EMPTY } PartOpening;

/*
 * A new string: the name of `keys->names[part]` or, if `keys` is NULL, of the number. Names are a
 * stored format: mr-partition(1) has the rules.
 */
char *part_name(const Names *keys, size_t part);
PartFile part_open(const Directory *directory, const char *name, PartOpening opening);
void part_close(PartFile *file);

/* Fails at once if `path` could not be published. */
void directory_begin(Directory *directory, const char *path, bool may_replace);
/*
 * Makes an empty file. If `*name` is taken, it becomes name~2, name~3... By a file's being listed
 * in _SUCCESS, a later run knows it for output whatever its name.
 */
void directory_claim(Directory *directory, char **name, bool is_listed);
/*
 * Adds _SUCCESS, and puts it in place. If that fails, an earlier output stays. Inside an attempt it
 * adds _PENDING, and leaves the rest to the journal.
 */
void directory_publish(Directory *directory);
/* For scripts: puts `built`, marks and all, in place in the same way. It joins no attempt. */
void directory_adopt(const char *built, const char *path, bool may_replace);

#endif
