/* What an addition must know of a counter file, found from its tail where that is enough. */
#ifndef MR_COUNTERS_READ_SURVEY_H
#define MR_COUNTERS_READ_SURVEY_H

#include "counters/write/file.h"
#include "counters/write/tally.h"

/* A weight is a sum of magnitudes that stops at INT64_MAX. Below that, no total can overflow. */
int64_t add_weight(int64_t weight, int64_t value);

/*
 * Returns the weight of the file's counts, and notes it in `tally` for the next survey. Fails if
 * `key`, as in a Tally, would be a counter too many. Hold the write lock until that is reported.
 */
int64_t survey_file(const CounterFile *file, Span key, Tally *tally);

#endif
