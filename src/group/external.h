/* A user's program as the reducer or the combiner. It counts for the stage, but for its output. */
#ifndef MR_GROUP_EXTERNAL_H
#define MR_GROUP_EXTERNAL_H

#include "job/stage.h"

/* Runs it once, even on no input. `checks` makes a key that comes back an error. */
void reduce_with_program(const Stage *stage, const char *command, bool checks, Source *source,
                         Sink *out);

/* The same on records in any order, which it sorts first. */
void sort_and_reduce_with_program(const Stage *stage, const char *command, Source *source,
                                  Sink *out);

/* Runs it once for each memoryful of records, sorted by key. */
void combine_with_program(const Stage *stage, const char *command, Source *source, Sink *out);

/*
 * Reduces the source after 0, 1 and 2 passes of the combiner, and writes one line to `out` if the
 * results agree. Fails if they do not, or if that proves nothing. The trials add to the stage's
 * tally, so do not report it.
 */
void verify_combiner(const Stage *stage, const char *combiner, const char *reducer, Source *source,
                     Sink *out);

#endif
