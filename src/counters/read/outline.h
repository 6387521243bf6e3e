/* A judged ledger as a tree, with siblings in the order in which they were started. */
#ifndef MR_COUNTERS_READ_OUTLINE_H
#define MR_COUNTERS_READ_OUTLINE_H

#include "counters/read/ledger.h"

/* Stages of one pipeline report their starts within this many milliseconds of each other. */
enum { SIMULTANEOUS_MS = 500 };

typedef struct Node {
	const Entry *entry;
	const struct Node *child; /* the first */
	const struct Node *next;  /* sibling */
	const struct Node *parent;
	const struct Node *before, *after; /* in its pipeline; set by line_up */
} Node;

/*
 * Returns a root that has no entry, followed by the nodes in the order of the entries; free() it.
 * Additions are left out.
 */
Node *outline_of(const Ledger *ledger);

/* The next node with parents first, or NULL. `depth` follows. */
const Node *outline_step(const Node *node, size_t *depth);

/* A note that counts something; 0 if it is absent or makes no sense. */
uint64_t entry_count(const Entry *entry, const char *key);
/* Safe with any times that a file may hold. */
int64_t time_between(int64_t earlier, int64_t later);

#endif
