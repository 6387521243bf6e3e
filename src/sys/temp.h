/* Temporary files and directories, private to the user. None outlives the tool, even if killed. */
#ifndef MR_SYS_TEMP_H
#define MR_SYS_TEMP_H

#include "sys/child.h"

#include <sys/stat.h>

/* An open file in the temporary directory that has no name. */
int temp_unnamed(void);

typedef struct Temp {
	char *path;
	int fd; /* the owner's to close; -1 for a directory */
	Guard guard;
	struct Temp *next;
} Temp;

Temp *temp_file(const char *directory);
Temp *temp_directory(const char *directory);
/*
 * The absolute path of the tool's one directory for what tools inside its programs leave for it.
 * Most leave nothing, so if -T cannot be written it names no directory, and only its users fail.
 */
const char *scratch_directory(void);

/* Gives `path` the mode, owner and group of what it replaces, as far as that is allowed. */
void inherit_access(const char *path, const struct stat *old);
/*
 * The one way to publish: renames it to `target`, and frees it. It inherits the access of what it
 * replaces, or else gets the user's usual mode.
 */
void temp_publish(Temp *temp, const char *target);
/* Removes and frees it. */
void temp_discard(Temp *temp);

/* Whether it is some tool's Temp. Once removed, such a file must not be made again. */
bool is_temp_path(const char *path);
/* Removes a file, or a directory of files. Best effort. */
void remove_path(const char *path);
/* These return new strings. */
char *parent_directory(const char *path);
/* Absolute and without symbolic links; the last component need not exist. */
char *resolve_path(const char *path);
/* The same, but fails if the user may not write what is there, which a rename would overlook. */
char *resolve_output(const char *path);

#endif
