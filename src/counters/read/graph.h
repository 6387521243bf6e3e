/*
 * How the entries of resolved reports hang together: the tree of what started what, the links
 * that the notes `from` and `to` prove, and the pipelines that these form.
 */
#ifndef MR_COUNTERS_READ_GRAPH_H
#define MR_COUNTERS_READ_GRAPH_H

#include "counters/read/reports.h"

typedef struct Node {
	const Entry *entry;
	struct Node *parent;
	struct Node *child; /* the first */
	struct Node *next;  /* sibling */

	/* Set by join_pipelines. */
	const struct Node *before, *after; /* in its pipeline */
	struct Node *other_end;            /* of its pipeline, if it is the first or the last */
	size_t pipes_in, pipes_out;        /* that are known to lead to a stage */
} Node;

/*
 * Siblings are in the order in which they were started.
 * Returns a root that has no entry, followed by the nodes in the order of the entries; free() it.
 * Additions are left out.
 */
Node *tree_of(const Reports *reports);

/* The next node with parents first, or NULL. `depth` follows. */
const Node *tree_next(const Node *node, size_t *depth);

typedef enum {
	LINK_PIPE,
	LINK_FILE,
	LINK_TABLE,       /* a pipe that brings a join its table */
	LINK_INTO_TASK,   /* the reader is first in the pipeline of one of the writer's tasks */
	LINK_OUT_OF_TASK, /* the writer is last in one of the reader's, which prints it as it is */
} LinkKind;

/* Both are stages. */
typedef struct {
	const Entry *writer;
	const Entry *reader;
	LinkKind kind;
} Link;

typedef struct {
	Link *items; /* in the order of the writers' entries; free() it */
	size_t count;
	size_t capacity;
} Links;

/* Leaves out what was replaced. The reports must outlive them. */
Links links_of(const Reports *reports);

/* Whether its note `key`, "from" or "to", names a pipe, or it is too old to have such a note. */
bool may_be_piped(const Entry *stage, const char *key);

/* Sets `before` and `after`: by links, and by a guess where those end. They form no ring. */
void join_pipelines(Node *root, const Reports *reports);

#endif
