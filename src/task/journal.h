/*
 * The output directories of an attempt, which hold _PENDING until it has succeeded. $MR_JOURNAL
 * names a private file with a line for each: its absolute path, a tab, and the path of the earlier
 * output that it displaced, if any. Both are escaped as in the counter file.
 */
#ifndef MR_TASK_JOURNAL_H
#define MR_TASK_JOURNAL_H

#include "base/child.h"

/* Whether the tool runs inside an attempt that keeps a journal. */
bool is_journalled(void);
/* Call before either directory is moved. `displaced` may be NULL. */
void journal_add(const char *directory, const char *displaced);

/*
 * Begins the tool's one journal, and names it in `variables`. If the tool ends without committing
 * it, even by SIGKILL, the new directories are removed and the displaced ones put back.
 */
void journal_begin(Variables *variables);
/* Reads the journal, once its writers have ended, so that committing it needs no more memory. */
void journal_seal(void);
/* Makes a sealed journal's directories final, or leaves that to the attempt around this one. */
void journal_commit(void);

/* Removes the earlier output that `directory` displaced, or says where it still is. */
void remove_displaced(const char *directory, const char *displaced);

#endif
