/* Lines sibling stages up into pipelines: by their links, and by a guess where those end. */
#ifndef MR_COUNTERS_READ_LINEUP_H
#define MR_COUNTERS_READ_LINEUP_H

#include "counters/read/outline.h"

/* Sets `before` and `after` in the ledger's outline. They form no ring. */
void line_up(Node *root, const Ledger *ledger);

#endif
