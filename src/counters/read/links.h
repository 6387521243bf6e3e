/* Which stage read what another wrote, as far as their notes `from` and `to` prove it. */
#ifndef MR_COUNTERS_READ_LINKS_H
#define MR_COUNTERS_READ_LINKS_H

#include "counters/read/ledger.h"

typedef enum {
	LINK_PIPE,
	LINK_FILE,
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
	Link *items; /* in the ledger's order of writers */
	size_t count;
	size_t capacity;
} Links;

/* Leaves out what was replaced. The judged ledger must outlive them. */
Links links_of(const Ledger *ledger);
void links_free(Links *links);

/* Those of one writer: a view, not to be freed. */
Links links_from(const Links *links, const Entry *writer);

/* Whether its note `key`, "from" or "to", names a pipe, or it is too old to have such a note. */
bool may_be_piped(const Entry *stage, const char *key);

#endif
