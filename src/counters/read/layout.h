/* The listed totals as text. Each of these fails on a total that overflows. */
#ifndef MR_COUNTERS_READ_LAYOUT_H
#define MR_COUNTERS_READ_LAYOUT_H

#include "counters/read/totals.h"

/* Hadoop's job report, fit for a terminal. */
void layout_report(Buffer *to, const Totals *totals);
/* Group, name and value, with the counter file's escapes. */
void layout_tsv(Buffer *to, const Totals *totals);
/* As layout_tsv, with the other control bytes escaped too. */
void layout_visible_tsv(Buffer *to, const Totals *totals);
/* {group: {name: value}} */
void layout_json(Buffer *to, const Totals *totals);

#endif
