/* Bytes that are only ever appended, in links that grow with the chain. Zero-initialise it. */
#ifndef MR_AGGREGATE_CHAIN_H
#define MR_AGGREGATE_CHAIN_H

#include "base/memory.h"

typedef struct Link {
	struct Link *next;
	uint64_t size; /* stale in the last link */
	char bytes[];
} Link;

typedef struct {
	Link *first;
	Link *last;
	uint32_t used; /* of the last link */
	uint32_t capacity;
} Chain;

void chain_extend(Chain *chain, size_t size, Arena *arena);

/* Appends `size` bytes, all in one link, for the caller to fill. */
static inline char *chain_take(Chain *chain, size_t size, Arena *arena)
{
	if (UNLIKELY(chain->capacity - chain->used < size))
		chain_extend(chain, size, arena);
	chain->used += (uint32_t)size;
	return chain->last->bytes + chain->used - size;
}

/* Appends `text` and an LF. */
void chain_add_line(Chain *chain, Span text, Arena *arena);

static inline Span link_bytes(const Chain *chain, const Link *link)
{
	return (Span){link->bytes, link == chain->last ? chain->used : (size_t)link->size};
}

#endif
