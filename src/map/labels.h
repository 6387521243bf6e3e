/* The header that mr-map -N prints: a name for each field that its mapper gives. */
#ifndef MR_MAP_LABELS_H
#define MR_MAP_LABELS_H

#include "field/schema.h"
#include "input/files.h"

/* Zero-initialise the line. */
typedef struct {
	const Input *input;       /* the job's first */
	const Schema *schema;     /* of that; empty if it names no columns */
	const Selectors *columns; /* that the mapper's rows have; the steps' follow */
	size_t column_count;      /* the mapper's */
	Buffer line;              /* each name has a tab after it */
} Labels;

void labels_add(Labels *labels, Span name);
/* The names that the input has for a column's fields; failing that $1, $2..., or its spelling. */
void labels_add_column(Labels *labels, Selector column);
/* One name for a column. Fails if it may be several fields. */
void labels_rename_column(Labels *labels, Selector column, Span name);
/* The header, with its LF. */
Span labels_finish(Labels *labels);

#endif
