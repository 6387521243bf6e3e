/* Line ends: finding, counting and cleaning them. */
#ifndef MR_INPUT_LINES_H
#define MR_INPUT_LINES_H

#include "input/block.h"

/* All that the reader asks of most blocks, from one pass. */
typedef struct {
	size_t lines;
	bool has_cr;
	bool has_quote;
	bool has_bom_lead; /* the first byte of a byte order mark */
} Survey;

Survey survey_bytes(Span bytes);
/* Drops the CRs at the line ends of the block's text, and sets `lines` and `has_cr`. */
void clean_lines(Block *block, Survey survey);
/* Of whole lines: the size of the first that make `target` bytes, or else of all. */
size_t lines_size(Span lines, size_t target);

/*
 * Makes each CR that ends a line by itself a LF, from `from` on. A last CR is left, as a LF may
 * follow: the next call looks back at it. Returns where it began to look.
 */
size_t end_lines_at_crs(Buffer *bytes, size_t from);
/* Drops the CRs before each LF; returns the new size. */
size_t strip_line_end_crs(char *lines, size_t size);

#endif
