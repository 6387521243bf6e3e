/* Writes sorted buckets in turn, without the records that -u, --top and --head leave out. */
#ifndef MR_SORT_OUTLET_H
#define MR_SORT_OUTLET_H

#include "base/sink.h"
#include "parallel/pool.h"
#include "sort/pile.h"
#include "sort/rules.h"

typedef struct {
	const SortRules *rules;
	size_t most_held; /* bytes that a thread makes ready before its turn */
	Turn turn;        /* over the rest */
	Sink *out;
	uint64_t written;
	uint64_t seen;   /* of the last group */
	Buffer last_key; /* under -u and --top; once the head is full, of its last record */
} Outlet;

Outlet outlet_new(const SortRules *rules, Sink *out);
/* Frees it, and returns the number of records written. */
uint64_t outlet_end(Outlet *outlet);

/* Call for every number, on any thread. `lines` is scratch. Returns whether the head is full. */
bool outlet_write(Outlet *outlet, Bucket bucket, Buffer *lines);
/* The same for one line with no key, if there is neither -u nor --top. */
bool outlet_write_line(Outlet *outlet, size_t number, Span line);

#endif
