/*
 * CSV, whose Format is csv_format. A quote opens a field only at the field's start;
 * anywhere else it is data. A quoted field that does not close before a separator or a line end
 * is broken, and its record then ends with the line that the field starts on. So is an unquoted
 * one that ends its line with an escape.
 */
#ifndef MR_INPUT_CSV_H
#define MR_INPUT_CSV_H

#include "input/format.h"

/* How some programs write CSV, which is misread without an option. */
typedef enum {
	QUOTES_USUAL,
	QUOTES_PADDED,  /* with blanks outside them */
	QUOTES_ESCAPED, /* by a backslash */
} QuoteHabit;

/* The record may be broken. Its LF follows it. */
QuoteHabit quote_habit(const Dialect *dialect, Span record);

#endif
