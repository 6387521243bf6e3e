#include "expr/calendar.h"

/*
 * The arithmetic counts from 1 March of the year 0. A leap day then ends its year, and the months'
 * lengths repeat: every five have 153 days.
 */
enum { DAYS_TO_1970 = 719468, DAYS_IN_4_YEARS = 1461, DAYS_IN_400_YEARS = 146097 };

const char *const month_names[] = {"January",  "February", "March",  "April",     "May",
                                   "June",     "July",     "August", "September", "October",
                                   "November", "December", NULL};
const char *const weekday_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                     "Friday", "Saturday", "Sunday",    NULL};

static uint32_t days_after_march(uint32_t months)
{
	return (153 * months + 2) / 5;
}

int32_t day_of_date(Date date)
{
	const bool is_before_march = date.month < 3;
	const uint32_t years = (uint32_t)date.year - is_before_march;
	const uint32_t months = (uint32_t)date.month + 12 * is_before_march - 3;
	const uint32_t days = 365 * years + years / 4 - years / 100 + years / 400;
	return (int32_t)(days + days_after_march(months)) + date.day - 1 - DAYS_TO_1970;
}

Date date_of_day(int32_t day)
{
	/* In quarters of a day, centuries have one length, and so have the years within one. */
	const uint32_t quarters = 4 * (uint32_t)(day + DAYS_TO_1970) + 3;
	const uint32_t in_century = quarters % DAYS_IN_400_YEARS | 3;
	const uint32_t years = quarters / DAYS_IN_400_YEARS * 100 + in_century / DAYS_IN_4_YEARS;
	const uint32_t days = in_century % DAYS_IN_4_YEARS / 4;
	const uint32_t months = (5 * days + 2) / 153;
	const bool is_before_march = months >= 10;
	return (Date){(int32_t)(years + is_before_march),
	              (int32_t)(months + 3 - 12 * is_before_march),
	              (int32_t)(days - days_after_march(months) + 1)};
}

int32_t weekday_of_day(int32_t day)
{
	/* The year 1 began on a Monday. */
	return (int32_t)((day - FIRST_SECOND / DAY) % 7);
}

int32_t day_in_year(int32_t day)
{
	return day - day_of_date((Date){date_of_day(day).year, 1, 1});
}

Week week_of_day(int32_t day)
{
	const int32_t thursday = day - weekday_of_day(day) + 3;
	return (Week){date_of_day(thursday).year, day_in_year(thursday) / 7 + 1};
}
