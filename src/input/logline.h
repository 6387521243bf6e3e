/*
 * Cuts a line of a web log into the fields of its layout. The line is padded, and a LF follows it.
 * `values` has room for MOST_LOG_FIELDS + 1. They lie in the line, and "-" is still among them.
 */
#ifndef MR_INPUT_LOGLINE_H
#define MR_INPUT_LOGLINE_H

#include "input/layout.h"

/* Where a line stopped fitting. */
typedef struct {
	const char *at;
	const LogVariable *variable; /* whose value should be there, or NULL */
	Span fixed_text;             /* what should follow; without either, the line should end */
} Misfit;

/* The plain way, for any line. If it gives false, it fills `misfit`. */
bool log_cut(const LogLayout *layout, Span line, Span *values, Misfit *misfit);
/* The same values sooner, for most lines that fit. False leaves the line to log_cut. */
bool log_cut_quickly(const LogLayout *layout, Span line, Span *values);
/* After either: fills method, path and protocol from the request. */
void log_cut_request(const LogLayout *layout, Span *values);

/* "combined" or "common", if the line fits one; else NULL. The line need not be padded. */
const char *usual_log_format(Span line);

#endif
