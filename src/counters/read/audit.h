/* Plain combined records carry no mark, so only the reports show who went on to misread them. */
#ifndef MR_COUNTERS_READ_AUDIT_H
#define MR_COUNTERS_READ_AUDIT_H

#include "counters/read/reports.h"

/*
 * False, with a message, if records that a combiner merged are certain to have reached aggregates
 * whose result that can change. Where they only seem to have, it warns.
 */
bool combiners_fit(const Reports *reports);

#endif
