/* Times as they are written: ISO 8601's, a web log's, and the pieces that formats share with them.
 */
#ifndef MR_EXPR_TIMESTAMP_H
#define MR_EXPR_TIMESTAMP_H

#include "expr/calendar.h"

/* What the text says. Such a date or hour need not exist. */
typedef struct {
	Date date;
	int32_t hour, minute, second;
	Span fraction; /* its digits */
	bool has_offset;
	int32_t offset; /* seconds ahead of UTC */
} Timestamp;

/* Whether all of the padded text is a time in one of the two notations. */
bool timestamp_read(Span text, Timestamp *stamp);

/* These remove what they read from the text, and return whether it was there. */

bool take_number(Span *text, size_t least_digits, size_t most_digits, int32_t *number);
bool take_fraction(Span *text, Timestamp *stamp);
/* +02, +0200, +02:00, Z, UTC or GMT. */
bool take_offset(Span *text, Timestamp *stamp);
/* One of the names or its first three letters, in any case. The first is number 1. */
bool take_name(Span *text, const char *const names[], int32_t *number);

#endif
