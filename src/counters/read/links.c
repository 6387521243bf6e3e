#include "counters/read/links.h"

#include "counters/read/outline.h"
#include "counters/write/ends.h"

#include <stdlib.h>

typedef struct {
	Span end;
	const Entry *entry;
} Reading;

/* Sorted by end, then by start. */
typedef struct {
	Reading *items;
	size_t count;
	size_t capacity;
} Readings;

static bool is_pipe(Span end)
{
	return span_starts_with(end, span_of(PIPE_END));
}

bool may_be_piped(const Entry *stage, const char *key)
{
	const Span ends = entry_note(stage, key);
	return !ends.data || span_find(ends, span_of(PIPE_END));
}

/* A task stands for the stage that runs it. NULL if the entry takes no part. */
static const Entry *stage_of(const Entry *entry)
{
	const Entry *stage = entry->kind == KIND_TASK ? entry->parent : entry;
	return entry->verdict != VERDICT_REPLACED && stage && stage->kind == KIND_STAGE ? stage
	                                                                                : NULL;
}

static int compare_readings(const void *left, const void *right)
{
	const Reading *a = left, *b = right;
	const int order = span_compare(a->end, b->end);
	if (order != 0)
		return order;
	if (a->entry->started != b->entry->started)
		return a->entry->started < b->entry->started ? -1 : 1;
	return (a->entry > b->entry) - (a->entry < b->entry);
}

static Readings readings_of(const Ledger *ledger)
{
	Readings all = {0};
	for (size_t i = 0; i < ledger->count; i++) {
		const Entry *entry = &ledger->entries[i];
		for (Span rest = entry_note(entry, "from"); rest.size > 0 && stage_of(entry);) {
			const Span end = span_cut(&rest, ' ');
			if (!is_pipe(end) && !span_starts_with(end, span_of(FILE_END)))
				continue;
			all.items = grow(all.items, &all.capacity, all.count + 1, sizeof(Reading));
			all.items[all.count++] = (Reading){end, entry};
		}
	}
	if (all.count > 0)
		qsort(all.items, all.count, sizeof(Reading), compare_readings);
	return all;
}

/* The place of the first reading of `end`, if there is one. */
static size_t first_reading(const Readings *all, Span end)
{
	size_t low = 0, high = all->count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (span_compare(all->items[middle].end, end) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool share_an_attempt(const Entry *a, const Entry *b)
{
	Span first = a->id, second = b->id;
	return span_equal(span_cut(&first, '/'), span_cut(&second, '/'));
}

/* A reader may start after the writer has ended, but a pipe's number also comes round again. */
static bool could_share_pipe(const Entry *writer, const Entry *reader)
{
	if (reader->state != STATE_RUNNING && reader->updated < writer->started)
		return false;
	return writer->state == STATE_RUNNING || share_an_attempt(writer, reader) ||
	       time_between(writer->updated, reader->started) <= SIMULTANEOUS_MS;
}

static void add_link(Links *links, const Entry *writer, const Entry *reader, Span end)
{
	const LinkKind kind = reader->kind == KIND_TASK   ? LINK_OUT_OF_TASK
	                      : writer->kind == KIND_TASK ? LINK_INTO_TASK
	                      : is_pipe(end)              ? LINK_PIPE
	                                                  : LINK_FILE;
	links->items = grow(links->items, &links->capacity, links->count + 1, sizeof(Link));
	links->items[links->count++] = (Link){stage_of(writer), stage_of(reader), kind};
}

/* A file has any number of readers; what goes into a pipe goes to the first. */
static void link_end(Links *links, const Readings *all, const Entry *writer, Span end)
{
	for (size_t i = first_reading(all, end);
	     i < all->count && span_equal(all->items[i].end, end); i++) {
		const Entry *reader = all->items[i].entry;
		if (reader == writer || (is_pipe(end) && !could_share_pipe(writer, reader)))
			continue;
		add_link(links, writer, reader, end);
		if (is_pipe(end))
			return;
	}
}

static int compare_links(const void *left, const void *right)
{
	const Link *a = left, *b = right;
	if (a->writer != b->writer)
		return a->writer < b->writer ? -1 : 1;
	return (a->reader > b->reader) - (a->reader < b->reader);
}

Links links_of(const Ledger *ledger)
{
	Readings all = readings_of(ledger);
	Links links = {0};
	for (size_t i = 0; i < ledger->count; i++) {
		const Entry *writer = &ledger->entries[i];
		for (Span rest = entry_note(writer, "to"); rest.size > 0 && stage_of(writer);)
			link_end(&links, &all, writer, span_cut(&rest, ' '));
	}
	free(all.items);
	if (links.count > 0)
		qsort(links.items, links.count, sizeof(Link), compare_links);
	return links;
}

void links_free(Links *links)
{
	free(links->items);
	*links = (Links){0};
}

Links links_from(const Links *links, const Entry *writer)
{
	size_t low = 0, high = links->count;
	while (low < high) {
		const size_t middle = low + (high - low) / 2;
		if (links->items[middle].writer < writer)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < links->count && links->items[high].writer == writer)
		high++;
	return high > low ? (Links){links->items + low, high - low, 0} : (Links){0};
}
