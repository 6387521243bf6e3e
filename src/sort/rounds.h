/*
 * Cuts sorted sources into rounds: blocks that hold a slice of each source, in the sources' order.
 * Sorting each round stably and joining the results merges the sources.
 * A line above LARGE_BLOCK is a round of its own, with `lines` set to 1, and is valid only until
 * the next round is read.
 */
#ifndef MR_SORT_ROUNDS_H
#define MR_SORT_ROUNDS_H

#include "sort/checker.h"

typedef struct {
	Source source;
	_Atomic bool is_stopped; /* set it to end the rounds early */
	Checker checker;
	struct Cursor *cursors;
	size_t count;
	size_t window;
	struct Cursor *alone; /* its first line is the next round */
	struct Cursor *spent; /* its first line was the last round */
	Block fresh;
	Buffer probed_key;
} Rounds;

/* A source that reads an input goes through a Checker. */
void rounds_begin(Rounds *rounds, const Order *order, Source *const *sources, size_t count);
/* Checks what is left of the inputs. */
void rounds_end(Rounds *rounds);

#endif
