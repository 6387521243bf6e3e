/* What decoding a block finds besides its rows. */
#ifndef MR_MAP_NOTES_H
#define MR_MAP_NOTES_H

#include "input/bad.h"
#include "input/warnings.h"
#include "map/header.h"

/* In place of a reason, for a record that is set aside but is not bad. */
#define REPEATED_HEADER NULL

typedef struct {
	Header header;
	size_t rows;
	size_t header_rows;
	BadRecords aside; /* the records that make no row, in order */
	Doubts doubts;
} Notes;

/* For a row that the header suspects: takes note of what it is, and tells whether it stays. */
bool notes_admit(Notes *notes, Span record, Span row, size_t tabs);
void notes_free(Notes *notes);

#endif
