/* The zone of labels and of times that have no offset. As in libc, a process has only one. */
#ifndef MR_EXPR_ZONE_H
#define MR_EXPR_ZONE_H

#include "expr/calendar.h"

/*
 * Takes a zone of the system's database in place of UTC; an unknown name is a usage error.
 * Call it before any expression is evaluated. Programs still get the user's own TZ.
 */
void zone_choose(const char *name);

/* How the zone's clocks are set. */
typedef struct {
	int32_t offset; /* seconds ahead of UTC */
	char abbreviation[12];
} Clocks;

/* These serve any thread, for seconds that lie in the calendar or within two days of it. */

const Clocks *zone_clocks_at(int64_t second);
/* When the clocks first showed `local`; false if they skipped it. */
bool zone_find(int64_t local, int64_t *second);

#endif
