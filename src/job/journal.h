/*
 * The output directories of an attempt, which hold _PENDING until it has succeeded. $MR_JOURNAL
 * names a private file with a line for each: its absolute path, a tab, and the path of the earlier
 * output that it displaced, if any. Both are escaped as in the counter file.
 */
#ifndef MR_JOB_JOURNAL_H
#define MR_JOB_JOURNAL_H

#include "sys/child.h"
#include "sys/writer.h"

/* Whether the tool runs inside an attempt that keeps a journal. */
bool is_journalled(void);
/* Call before either directory is moved. `displaced` may be NULL. */
void journal_add(const char *directory, const char *displaced);

/*
 * Begins the tool's one journal, and names it in `variables`. If the tool ends without committing
 * it, even by SIGKILL, the new directories are removed and the displaced ones put back.
 */
void journal_begin(Variables *variables);
/*
 * Once its writers have ended, call these in order, and publish `output` between the last two. Its
 * rename is the point past which nothing is undone; if it has none, journal_commit is.
 */
/* Reads the journal, so that the rest needs no more memory. */
void journal_seal(const Writer *output);
/* Gives the directories their _SUCCESS, or leaves that to the attempt around this one. */
void journal_mark(void);
/* Ends the journal; the outermost attempt removes the displaced directories. */
void journal_commit(void);

/* Removes the earlier output that `directory` displaced, or says where it still is. */
void remove_displaced(const char *directory, const char *displaced);

#endif
