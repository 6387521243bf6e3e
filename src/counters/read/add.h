/* Adding to a counter from a script. */
#ifndef MR_COUNTERS_READ_ADD_H
#define MR_COUNTERS_READ_ADD_H

#include "base/span.h"

typedef struct {
	Span group;
	Span name;
	int64_t amount;
} Addition;

/* The path is that of --counters, or NULL. Fails on overflow, and on a counter too many. */
void add_to_counter(const char *counters_path, Addition addition);

#endif
