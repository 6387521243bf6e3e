#include "ledger/mismatch.h"

#include "base/memory.h"
#include "base/message.h"

#include <stdlib.h>

/* Stages report in any order, but a shell starts them from left to right. */
typedef struct {
	int64_t outer_pid; /* of the outermost stage around it, or its own */
	int64_t pid;
	const Entry *entry;
} Place;

static Place place_of(const Entry *entry)
{
	Place place = {.pid = entry_number(entry, "pid"), .entry = entry};
	for (const Entry *up = entry; up; up = up->parent)
		if (up->kind == KIND_STAGE)
			place.outer_pid = entry_number(up, "pid");
	return place;
}

static int compare_places(const void *left, const void *right)
{
	const Place *a = left, *b = right;
	if (a->outer_pid != b->outer_pid)
		return a->outer_pid < b->outer_pid ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

static bool misreads(const Entry *reducer, const Entry *combiner)
{
	const Span aggregates = entry_note(reducer, "aggregates");
	return aggregates.data && !span_equal(aggregates, entry_note(combiner, "plain"));
}

static bool makes_new_records(const Entry *stage)
{
	return span_starts_with(stage->name, span_of("mr-reduce")) ||
	       span_starts_with(stage->name, span_of("mr-map"));
}

void warn_of_mismatch(const Ledger *ledger)
{
	Place *places = allocate(ledger->count + 1, sizeof *places);
	size_t count = 0;
	for (size_t i = 0; i < ledger->count; i++)
		if (ledger->entries[i].kind == KIND_STAGE &&
		    ledger->entries[i].verdict == VERDICT_COUNTED)
			places[count++] = place_of(&ledger->entries[i]);
	qsort(places, count, sizeof *places, compare_places);
	const Entry *combiner = NULL;
	for (size_t i = 0; i < count; i++) {
		const Entry *stage = places[i].entry;
		if (combiner && misreads(stage, combiner)) {
			warn("'%s' follows '%s', so it may take partial results for records; give "
			     "both the same aggregates and key",
			     excerpt(stage->name), excerpt(combiner->name));
			break;
		}
		if (entry_note(stage, "plain").data)
			combiner = stage;
		else if (makes_new_records(stage))
			combiner = NULL;
	}
	free(places);
}
