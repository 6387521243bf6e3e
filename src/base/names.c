#include "base/names.h"

#include "base/hash.h"

#include <ctype.h>
#include <stdlib.h>

enum { LONGEST_COMPARED = 64 };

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

static bool is_alike(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* How many bytes must be added, dropped, changed or swapped with a neighbour; case is free. */
static size_t edit_distance(Span a, Span b)
{
	uint8_t edits[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
	for (size_t i = 0; i <= a.size; i++) {
		for (size_t j = 0; j <= b.size; j++) {
			size_t least = i + j;
			if (i > 0 && j > 0)
				least = min_size(min_size(edits[i - 1][j], edits[i][j - 1]) + 1,
				                 (size_t)edits[i - 1][j - 1] +
				                         !is_alike(a.data[i - 1], b.data[j - 1]));
			if (i > 1 && j > 1 && is_alike(a.data[i - 1], b.data[j - 2]) &&
			    is_alike(a.data[i - 2], b.data[j - 1]))
				least = min_size(least, (size_t)edits[i - 2][j - 2] + 1);
			edits[i][j] = (uint8_t)least;
		}
	}
	return edits[a.size][b.size];
}

void nearest_try(Nearest *nearest, Span name)
{
	const Span typo = nearest->typo;
	if (max_size(typo.size, name.size) > LONGEST_COMPARED)
		return;
	const size_t distance = edit_distance(typo, name);
	if (3 * distance <= max_size(typo.size, name.size) &&
	    (!nearest->name.data || distance < nearest->distance))
		*nearest = (Nearest){typo, name, distance};
}
