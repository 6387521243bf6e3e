/* Whether a user's combiner leaves a reducer's result as it is. */
#ifndef MR_GROUP_VERIFY_H
#define MR_GROUP_VERIFY_H

#include "base/sink.h"
#include "job/stage.h"

/*
 * Reduces the source after 0, 1 and 2 passes of the combiner, and writes one line to `out` if the
 * results agree. Fails if they do not, or if that proves nothing. The trials add to the stage's
 * tally, so do not report it.
 */
void verify_combiner(const Stage *stage, const char *combiner, const char *reducer, Source *source,
                     Sink *out);

#endif
