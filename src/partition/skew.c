#include "partition/skew.h"

#include "partition/naming.h"

#include <stdlib.h>

enum { MOST_NOTED = 64 };

typedef struct {
	uint64_t records;
	size_t part;
} PartSize;

static int largest_first(const void *a, const void *b)
{
	const PartSize *first = a, *second = b;
	if (first->records != second->records)
		return first->records > second->records ? -1 : 1;
	return (first->part > second->part) - (first->part < second->part);
}

void note_skew(Tally *tally, const uint64_t *records, size_t part_count, const Names *keys)
{
	PartSize *sizes = allocate(part_count + 1, sizeof *sizes);
	for (size_t part = 0; part < part_count; part++)
		sizes[part] = (PartSize){records[part], part};
	qsort(sizes, part_count, sizeof *sizes, largest_first);
	tally_note_number(tally, "parts", part_count);
	for (size_t i = 0; i < min_size(part_count, MOST_NOTED); i++) {
		char *name = part_name(keys, sizes[i].part);
		char *key = format_text("part %s", name);
		tally_note_number(tally, key, sizes[i].records);
		free(key);
		free(name);
	}
	free(sizes);
}
