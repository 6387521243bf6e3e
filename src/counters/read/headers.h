/* A header row carries no mark, so only the reports show a stage that took one for a record. */
#ifndef MR_COUNTERS_READ_HEADERS_H
#define MR_COUNTERS_READ_HEADERS_H

#include "counters/read/reports.h"

/* False, with a message, if a pipe joins a stage that has -N to one that does not. */
bool names_fit(const Reports *reports);

#endif
