/* A picture of where records went. Like pipelines are added up into one. */
#ifndef MR_COUNTERS_READ_FLOW_H
#define MR_COUNTERS_READ_FLOW_H

#include "counters/read/reports.h"

/* Leaves out what was replaced, or is nested too deep. */
void draw_flow(Buffer *to, const Reports *reports);

#endif
