/* Numbers and names, written for people to read in a terminal. */
#ifndef MR_COUNTERS_READ_FIGURES_H
#define MR_COUNTERS_READ_FIGURES_H

#include "base/buffer.h"

/* Returned by value, so that `grouped(n).text` can go straight to a format. */
typedef struct {
	char text[32];
} Figure;

/* 1,234,567 */
Figure grouped(uint64_t count);
/* 1.2M */
Figure rounded(double count);
/* Grouped if that takes at most 13 columns, else rounded. */
Figure column_count(uint64_t count);
/* 0.4s, 1:05 or 1:00:05 */
Figure duration(int64_t milliseconds);
/* 12%. Only none is 0%, and only all is 100%. */
Figure percentage(uint64_t part, uint64_t whole);

/* Adds a counter file's escaped text, made visible, in at most `width` columns; returns them. */
size_t add_fitted(Buffer *to, Span escaped, size_t width);

#endif
