/* The memory behind states, and what they build in it. All of these start zeroed. */
#ifndef MR_AGGREGATE_STORE_H
#define MR_AGGREGATE_STORE_H

#include "base/memory.h"

/* Where states keep what does not fit in them. */
typedef struct {
	Arena values;
	Arena collections; /* emptied when a group spills */
	Arena loaded;      /* numbers on their way into states; emptied after each partial record */
} Store;

static inline void store_reset(Store *store)
{
	arena_reset(&store->values);
	arena_reset(&store->collections);
}

static inline void store_free(Store *store)
{
	arena_free(&store->values);
	arena_free(&store->collections);
	arena_free(&store->loaded);
}

typedef struct Link {
	struct Link *next;
	uint64_t size; /* stale in the last link */
	char bytes[];
} Link;

/* Bytes that are only ever appended, in links that grow with the chain. */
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

/* One text, which a later one may replace. */
typedef struct {
	char *data; /* NULL until it is set */
	uint32_t size;
	uint32_t capacity;
} StoredText;

static inline Span stored_span(const StoredText *stored)
{
	return (Span){stored->data, stored->size};
}

/* Room doubles, so that replacing a text again and again takes bounded memory. */
static inline void store_text(StoredText *stored, Span text, Arena *arena)
{
	if (!stored->data || text.size > stored->capacity) {
		stored->capacity = (uint32_t)max_size(text.size, 2 * (size_t)stored->capacity);
		stored->data = arena_take(arena, stored->capacity);
	}
	memcpy(stored->data, text.data, text.size);
	stored->size = (uint32_t)text.size;
}

#endif
