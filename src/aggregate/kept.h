/* One text in a state, which a later one may replace. Zero-initialise it. */
#ifndef MR_AGGREGATE_KEPT_H
#define MR_AGGREGATE_KEPT_H

#include "base/memory.h"

typedef struct {
	char *data; /* NULL until it is set */
	uint32_t size;
	uint32_t capacity;
} KeptText;

static inline Span kept_span(const KeptText *kept)
{
	return (Span){kept->data, kept->size};
}

/* Room doubles, so that replacing a text again and again takes bounded memory. */
static inline void keep_text(KeptText *kept, Span text, Arena *arena)
{
	if (!kept->data || text.size > kept->capacity) {
		kept->capacity = (uint32_t)max_size(text.size, 2 * (size_t)kept->capacity);
		kept->data = arena_take(arena, kept->capacity);
	}
	memcpy(kept->data, text.data, text.size);
	kept->size = (uint32_t)text.size;
}

#endif
