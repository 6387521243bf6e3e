/* How far a job has got: the table of its tasks, and the progress line on a terminal. */
#ifndef MR_COUNTERS_READ_STATUS_H
#define MR_COUNTERS_READ_STATUS_H

#include "counters/read/reports.h"

void draw_tasks(Buffer *to, const Reports *reports);

/* Draws over the last line of stderr, in at most 79 columns. The reports are of one job. */
void progress_draw(const Reports *reports, int64_t started_ms);
/* Removes the line, if one is shown. */
void progress_clear(void);

#endif
