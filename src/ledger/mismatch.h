/* Plain combined records carry no mark, so only the ledger shows who went on to misread them. */
#ifndef MR_LEDGER_MISMATCH_H
#define MR_LEDGER_MISMATCH_H

#include "ledger/ledger.h"

/* Warns if a combiner printed plain records and the reducer after it has other aggregates. */
void warn_of_mismatch(const Ledger *ledger);

#endif
