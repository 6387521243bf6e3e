#include "base/names.h"

#include "base/hash.h"

#include <stdlib.h>

/* A slot holds a name's number plus one, or 0. */
static uint32_t *slot_for(const Names *names, Span name)
{
	for (size_t at = (size_t)hash_bytes(name);; at++) {
		uint32_t *slot = &names->slots[at & (names->slot_count - 1)];
		if (*slot == 0 || span_equal(names->names[*slot - 1], name))
			return slot;
	}
}

size_t names_add(Names *names, Span name)
{
	if (2 * names->count >= names->slot_count) {
		free(names->slots);
		names->slot_count = max_size(16, 4 * names->slot_count);
		names->slots = allocate(names->slot_count, sizeof *names->slots);
		for (size_t i = 0; i < names->count; i++)
			*slot_for(names, names->names[i]) = (uint32_t)i + 1;
	}
	uint32_t *slot = slot_for(names, name);
	if (*slot == 0) {
		names->names = grow(names->names, &names->capacity, names->count + 1, sizeof(Span));
		names->names[names->count++] = arena_copy(&names->arena, name);
		*slot = (uint32_t)names->count;
	}
	return *slot - 1;
}

size_t names_find(const Names *names, Span name)
{
	return names->count ? (size_t)*slot_for(names, name) - 1 : NO_NAME;
}

void names_free(Names *names)
{
	free(names->names);
	free(names->slots);
	arena_free(&names->arena);
	*names = (Names){0};
}
