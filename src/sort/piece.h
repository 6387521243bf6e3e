/* The stable sort of a piece that fits in a core's cache. */
#ifndef MR_SORT_PIECE_H
#define MR_SORT_PIECE_H

#include "sort/digits.h"

typedef struct {
	Items items;
	Entry *spare; /* as many as the piece has */
	uint32_t counts[MOST_BUCKETS];
} PieceSorter;

/* The keys agree in their first `depth` bytes, and the prefixes start there. They are overwritten.
 */
void sort_piece(PieceSorter *sorter, Entry *entries, size_t count, size_t depth);

#endif
