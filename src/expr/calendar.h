/* The Gregorian calendar, from the year 1 to 9999. Days and seconds count from 1970-01-01. */
#ifndef MR_EXPR_CALENDAR_H
#define MR_EXPR_CALENDAR_H

#include "base/span.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, LAST_YEAR = 9999 };

/* The start of the year 1, and the end of the last. */
#define FIRST_SECOND INT64_C(-62135596800)
#define END_SECOND INT64_C(253402300800)

typedef struct {
	int32_t year, month, day;
} Date;

/* ISO's: it starts on Monday, and belongs to the year of its Thursday. */
typedef struct {
	int32_t year, number;
} Week;

/* In English, from January and from Monday; then NULL. */
extern const char *const month_names[], *const weekday_names[];

static inline bool is_leap_year(int32_t year)
{
	return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static inline bool date_exists(Date date)
{
	static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
	return date.year >= 1 && date.year <= LAST_YEAR && date.month >= 1 && date.month <= 12 &&
	       date.day >= 1 &&
	       (date.day <= lengths[date.month - 1] ||
	        (date.month == 2 && date.day == 29 && is_leap_year(date.year)));
}

/* Both for a second from FIRST_SECOND on. */
static inline int32_t day_of_second(int64_t second)
{
	return (int32_t)((int64_t)((uint64_t)(second - FIRST_SECOND) / DAY) + FIRST_SECOND / DAY);
}
static inline int32_t second_in_day(int64_t second)
{
	return (int32_t)((uint64_t)(second - FIRST_SECOND) % DAY);
}

int32_t day_of_date(Date date);
Date date_of_day(int32_t day);
/* Monday is 0. */
int32_t weekday_of_day(int32_t day);
/* 1 January is 0. */
int32_t day_in_year(int32_t day);
Week week_of_day(int32_t day);

#endif
