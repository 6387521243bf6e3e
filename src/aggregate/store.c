#include "aggregate/store.h"

/* Most groups are small; in a large one, little is wasted at the end. */
enum { FIRST_LINK = 32, LARGEST_LINK = 8 * KIB };

void chain_extend(Chain *chain, size_t size, Arena *arena)
{
	const size_t capacity =
		max_size(size, clamp_size(2 * (size_t)chain->capacity, FIRST_LINK, LARGEST_LINK));
	Link *link = arena_take(arena, sizeof *link + capacity);
	link->next = NULL;
	if (chain->last) {
		chain->last->next = link;
		chain->last->size = chain->used;
	}
	*chain = (Chain){chain->first ? chain->first : link, link, 0, (uint32_t)capacity};
}

void chain_add_line(Chain *chain, Span text, Arena *arena)
{
	char *line = chain_take(chain, text.size + 1, arena);
	memcpy(line, text.data, text.size);
	line[text.size] = '\n';
}
