/* Totals, numbers and names as text. */
#ifndef MR_COUNTERS_READ_FORMAT_H
#define MR_COUNTERS_READ_FORMAT_H

#include "counters/read/totals.h"

typedef enum {
	FORMAT_REPORT,       /* Hadoop's job report, fit for a terminal */
	FORMAT_TSV,          /* group, name and value, with the counter file's escapes */
	FORMAT_TERMINAL_TSV, /* with the other control bytes escaped too */
	FORMAT_JSON,         /* {group: {name: value}} */
} TotalsFormat;

/* Adds the listed totals; fails on one that overflows. */
void format_totals(Buffer *to, const Totals *totals, TotalsFormat format);
/* The same for the result of totals_changed: the old value, the new one and the change. */
void format_changes(Buffer *to, const Totals *changes, TotalsFormat format);

/* Returned by value, so that `grouped(n).text` can go straight to a format. */
typedef struct {
	char text[32];
} NumberText;

/* 1,234,567 */
NumberText grouped(uint64_t count);
/* 1.2M */
NumberText rounded(double count);
/* Grouped if that takes at most 13 columns, else rounded. */
NumberText column_count(uint64_t count);
/* 0.4s, 1:05 or 1:00:05 */
NumberText duration(int64_t milliseconds);
/* 12%. Only none is 0%, and only all is 100%. */
NumberText percentage(uint64_t part, uint64_t whole);

/* Adds a counter file's escaped text, made visible, in at most `width` columns; returns them. */
size_t add_fitted(Buffer *to, Span escaped, size_t width);

#endif
