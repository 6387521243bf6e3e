/* A running job's progress: one line on stderr, which should be a terminal. */
#ifndef MR_COUNTERS_READ_PROGRESS_H
#define MR_COUNTERS_READ_PROGRESS_H

#include "counters/read/ledger.h"

/* Draws over the last line, in at most 79 columns. The ledger is judged, and of one job. */
void progress_draw(const Ledger *ledger, int64_t started_ms);
/* Removes the line, if one is shown. */
void progress_clear(void);

#endif
