/* CSV records as lines of TSV, by the rules in record/quoting.h. */
#ifndef MR_MAP_CSV_H
#define MR_MAP_CSV_H

#include "record/bad.h"

typedef struct {
	size_t width;       /* a record with a value past this many fields is broken; or SIZE_MAX */
	size_t rows;        /* gets the lines added */
	BadRecords *broken; /* gets the records that add no line, in order */
} CsvNotes;

/* `records` is padded and whole, without CRs before its LFs. */
void csv_decode(Span records, Buffer *tsv, CsvNotes *notes);

#endif
