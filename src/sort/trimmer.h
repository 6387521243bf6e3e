/* A sink that passes on the first lines of each group of sorted lines. */
#ifndef MR_SORT_TRIMMER_H
#define MR_SORT_TRIMMER_H

#include "base/sink.h"
#include "sort/order.h"

typedef struct {
	Sink sink;
	Sink *next;
	const Order *order;
	uint64_t top;
	uint64_t head;
	uint64_t written;
	uint64_t seen; /* of the last group */
	Buffer last_key;
	Grid grid;
	Buffer kept;
} Trimmer;

/* Keeps `top` lines of each of the order's groups, and `head` in all. */
Trimmer trimmer_new(const Order *order, uint64_t top, uint64_t head, Sink *next);
/* Frees it, and returns the number of lines that it passed on. */
uint64_t trimmer_end(Trimmer *trimmer);

#endif
