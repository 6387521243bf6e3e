#include "counters/read/outline.h"

#include <stdlib.h>

/* Process ids that differ by more than this within a moment have wrapped around. */
enum { WRAP_DISTANCE = 16384 };

typedef struct {
	size_t parent; /* nodes are numbered as the entries, plus 1 */
	size_t node;
	int64_t started;
	int64_t lap; /* rises after a pause, and when process ids wrap */
	int64_t pid;
} Place;

uint64_t entry_count(const Entry *entry, const char *key)
{
	const int64_t number = entry_number(entry, key);
	return number > 0 ? (uint64_t)number : 0;
}

int64_t time_between(int64_t earlier, int64_t later)
{
	int64_t time;
	return __builtin_sub_overflow(later, earlier, &time) ? 0 : time;
}

static int compare_places(const void *left, const void *right)
{
	const Place *a = left, *b = right;
	if (a->parent != b->parent)
		return a->parent < b->parent ? -1 : 1;
	if (a->lap != b->lap)
		return a->lap < b->lap ? -1 : 1;
	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	if (a->started != b->started)
		return a->started < b->started ? -1 : 1;
	return (a->node > b->node) - (a->node < b->node);
}

/*
 * Stages race to report, but the shell forks them from the left. `last` started just before, and
 * lends its process id to a sibling that has none.
 */
static void rank(Place *place, const Place *last, const Entry *entry)
{
	const bool follows = last && last->parent == place->parent &&
	                     time_between(last->started, place->started) <= SIMULTANEOUS_MS;
	place->pid = (int64_t)entry_count(entry, "pid");
	if (!follows) {
		place->lap = last ? last->lap + 2 : 0;
		return;
	}
	place->pid = place->pid ? place->pid : last->pid;
	const int64_t leap = last->pid ? place->pid - last->pid : 0;
	place->lap = last->lap + (leap < -WRAP_DISTANCE) - (leap > WRAP_DISTANCE);
}

Node *outline_of(const Ledger *ledger)
{
	const Entry *entries = ledger->entries;
	Place *places = allocate(ledger->count + 1, sizeof(Place));
	size_t count = 0;
	for (size_t i = 0; i < ledger->count; i++) {
		const Entry *parent = entries[i].parent;
		if (entries[i].kind != KIND_ADD)
			places[count++] = (Place){parent ? (size_t)(parent - entries) + 1 : 0,
			                          i + 1, entries[i].started, 0, 0};
	}
	qsort(places, count, sizeof(Place), compare_places);
	for (size_t i = 0; i < count; i++)
		rank(&places[i], i > 0 ? &places[i - 1] : NULL, &entries[places[i].node - 1]);
	qsort(places, count, sizeof(Place), compare_places);

	Node *nodes = allocate(ledger->count + 1, sizeof(Node));
	while (count-- > 0) {
		Node *node = &nodes[places[count].node], *parent = &nodes[places[count].parent];
		node->entry = &entries[places[count].node - 1];
		node->parent = parent;
		node->next = parent->child;
		parent->child = node;
	}
	free(places);
	return nodes;
}

const Node *outline_step(const Node *node, size_t *depth)
{
	if (node->child) {
		++*depth;
		return node->child;
	}
	for (; node->parent && !node->next; node = node->parent)
		--*depth;
	return node->next;
}
