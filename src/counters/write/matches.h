/* --count 'GROUP,NAME=ERE' */
#ifndef MR_COUNTERS_WRITE_MATCHES_H
#define MR_COUNTERS_WRITE_MATCHES_H

#include "counters/write/tally.h"
#include "regex/pattern.h"

/* Takes one option's argument. The counter then exists, at 0. */
void add_match_counter(const char *argument);
bool has_match_counters(void);

/* One thread's counts. Zero-initialise it. */
typedef struct {
	Pattern **patterns;
	int64_t *counts;
} Matches;

/* Counts each match in a line; where an expression matches only nothing, that counts once. */
void matches_count_all(Matches *matches, Span line);
/* Counts one for each expression that matches. */
void matches_count_once(Matches *matches, Span key);
/* Moves the counts to `tally`. */
void matches_settle(Matches *matches, Tally *tally);
void matches_free(Matches *matches);

#endif
