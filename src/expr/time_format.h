/*
 * The formats of strptime and strftime. libc's own differ from system to system, follow TZ and
 * take its lock, and know no fractions.
 */
#ifndef MR_EXPR_TIME_FORMAT_H
#define MR_EXPR_TIME_FORMAT_H

#include "expr/timestamp.h"
#include "expr/zone.h"

typedef struct TimeFormat TimeFormat;

/* A moment whose local time lies in the calendar. */
typedef struct {
	int64_t local; /* seconds since 1970 on the zone's clocks */
	int32_t nanoseconds;
	const Clocks *clocks;
} Moment;

/* These return NULL and a format that is never freed, or else what is wrong with the text. */
const char *time_format_for_reading(const char *text, const TimeFormat **format);
const char *time_format_for_writing(const char *text, const TimeFormat **format);

/* Whether all of the text fits. What the format leaves out is as in 1970-01-01 00:00:00. */
bool time_format_read(const TimeFormat *format, Span text, Timestamp *stamp);

/* The most bytes that it writes. */
size_t time_format_room(const TimeFormat *format);
/* Returns the end. */
char *time_format_write(const TimeFormat *format, Moment moment, char *to);

#endif
