/*
 * Where CSV's quoted fields and records end. A quote opens a field only at the field's start;
 * anywhere else it is data. A quoted field that does not close before a separator or a line end
 * is broken, and its record then ends with the line that the field starts on.
 */
#ifndef MR_RECORD_QUOTING_H
#define MR_RECORD_QUOTING_H

#include "base/span.h"

/* In a run of whole lines, the quote that closes the one at `opening`; NULL if there is none. */
const char *closing_quote(const char *opening, const char *end);
bool closes_field(const char *closing, char separator);

/*
 * `lines` starts with a record and ends with LF. Returns the size of its first records that
 * make at least `target` bytes, or else of all the whole ones. `is_final`: no lines follow.
 */
size_t csv_records_size(Span lines, size_t target, char separator, bool is_final);

#endif
