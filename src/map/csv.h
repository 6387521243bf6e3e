/* CSV records as lines of TSV, by the rules in record/quoting.h. */
#ifndef MR_MAP_CSV_H
#define MR_MAP_CSV_H

#include "map/notes.h"

/* `records` is padded and whole, without CRs before its LFs. */
void csv_decode(Span records, Buffer *tsv, Notes *notes);

#endif
