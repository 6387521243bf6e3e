/* The keys at which one range ends and the next begins. */
#ifndef MR_PARTITION_CUTS_H
#define MR_PARTITION_CUTS_H

#include "base/memory.h"
#include "input/files.h"
#include "sort/order.h"

/* Encoded by an Order, padded and strictly ascending. Zero-initialise it. */
/* Where an input starts in the copy that sampling makes. */
typedef struct {
	Input *input;
	uint64_t copied;  /* lines of the copy before it */
	uint64_t skipped; /* lines of the input before its first record */
} Origin;

typedef struct {
	Span *keys;
	size_t count;
	size_t capacity;
	Arena arena;
	Origin *origins; /* if the cuts were sampled */
	size_t origin_count;
} Cuts;

void cuts_add(Cuts *cuts, Span key);
/* Fails unless the file holds `part_count` - 1 sound cuts. */
void cuts_read(Cuts *cuts, const char *path, const Order *order, size_t part_count);

#endif
