#include "counters/read/graph.h"

#include "counters/write/ends.h"

#include <stdlib.h>

/* Stages of one pipeline report their starts within this many milliseconds of each other. */
enum { SIMULTANEOUS_MS = 500 };
/* Process ids that differ by more than this within a moment have wrapped around. */
enum { WRAP_DISTANCE = 16384 };

typedef struct {
	size_t parent; /* nodes are numbered as the entries, plus 1 */
	size_t node;
	int64_t started;
	int64_t lap; /* rises after a pause, and when process ids wrap */
	int64_t pid;
} Place;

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

Node *tree_of(const Reports *reports)
{
	const Entry *entries = reports->entries;
	Place *places = allocate(reports->count + 1, sizeof(Place));
	size_t count = 0;
	for (size_t i = 0; i < reports->count; i++) {
		const Entry *parent = entries[i].parent;
		if (entries[i].kind != KIND_ADD)
			places[count++] = (Place){parent ? (size_t)(parent - entries) + 1 : 0,
			                          i + 1, entries[i].started, 0, 0};
	}
	qsort(places, count, sizeof(Place), compare_places);
	for (size_t i = 0; i < count; i++)
		rank(&places[i], i > 0 ? &places[i - 1] : NULL, &entries[places[i].node - 1]);
	qsort(places, count, sizeof(Place), compare_places);

	Node *nodes = allocate(reports->count + 1, sizeof(Node));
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

const Node *tree_next(const Node *node, size_t *depth)
{
	if (node->child) {
		++*depth;
		return node->child;
	}
	for (; node->parent && !node->next; node = node->parent)
		--*depth;
	return node->next;
}

typedef struct {
	Span end;
	const Entry *entry;
	bool is_table;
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

static void add_readings(Readings *all, const Entry *entry, bool is_table)
{
	for (Span rest = entry_note(entry, is_table ? "table-from" : "from"); rest.size > 0;) {
		const Span end = span_cut(&rest, ' ');
		if (!is_pipe(end) && (is_table || !span_starts_with(end, span_of(FILE_END))))
			continue;
		all->items = grow(all->items, &all->capacity, all->count + 1, sizeof(Reading));
		all->items[all->count++] = (Reading){end, entry, is_table};
	}
}

static Readings readings_of(const Reports *reports)
{
	Readings all = {0};
	for (size_t i = 0; i < reports->count; i++) {
		if (!stage_of(&reports->entries[i]))
			continue;
		add_readings(&all, &reports->entries[i], false);
		add_readings(&all, &reports->entries[i], true);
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

static void add_link(Links *links, const Entry *writer, const Reading *reading)
{
	const Entry *reader = reading->entry;
	const LinkKind kind = reader->kind == KIND_TASK   ? LINK_OUT_OF_TASK
	                      : reading->is_table         ? LINK_TABLE
	                      : writer->kind == KIND_TASK ? LINK_INTO_TASK
	                      : is_pipe(reading->end)     ? LINK_PIPE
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
		add_link(links, writer, &all->items[i]);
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

Links links_of(const Reports *reports)
{
	Readings all = readings_of(reports);
	Links links = {0};
	for (size_t i = 0; i < reports->count; i++) {
		const Entry *writer = &reports->entries[i];
		for (Span rest = entry_note(writer, "to"); rest.size > 0 && stage_of(writer);)
			link_end(&links, &all, writer, span_cut(&rest, ' '));
	}
	free(all.items);
	if (links.count > 0)
		qsort(links.items, links.count, sizeof(Link), compare_links);
	return links;
}

static void join(Node *writer, Node *reader)
{
	Node *first = writer->other_end, *last = reader->other_end;
	if (writer->after || reader->before || first == reader)
		return;
	writer->after = reader;
	reader->before = writer;
	first->other_end = last;
	last->other_end = first;
}

/* A stage that several feed starts a pipeline, as no one of them accounts for what it took in. */
static void join_linked(Node *nodes, const Reports *reports)
{
	const Links links = links_of(reports);
	for (size_t i = 0; i < links.count; i++) {
		const Link link = links.items[i];
		nodes[link.writer - reports->entries].pipes_out +=
			link.kind == LINK_PIPE || link.kind == LINK_OUT_OF_TASK;
		nodes[link.reader - reports->entries].pipes_in +=
			link.kind == LINK_PIPE || link.kind == LINK_INTO_TASK;
	}
	for (size_t i = 0; i < links.count; i++) {
		const Link link = links.items[i];
		Node *writer = &nodes[link.writer - reports->entries];
		Node *reader = &nodes[link.reader - reports->entries];
		if (link.kind == LINK_PIPE && writer->parent == reader->parent &&
		    reader->pipes_in == 1)
			join(writer, reader);
	}
	free(links.items);
}

/* Another program may lie between them, so this goes by what they read, and when. */
static bool seems_to_feed(const Entry *stage, const Entry *next)
{
	if (next->source != stage->source || entry_count(next, "size") > 0)
		return false;
	const int64_t slack = is_tool(next->name, "mr-map") ? 0 : SIMULTANEOUS_MS;
	return stage->state == STATE_RUNNING ||
	       time_between(stage->updated, next->started) <= slack;
}

static void join_loose_ends(const Node *parent)
{
	Node *loose = NULL;
	for (Node *node = parent->child; node; node = node->next) {
		if (node->entry->kind != KIND_STAGE) {
			loose = NULL;
			continue;
		}
		if (loose && node->pipes_in == 0 && may_be_piped(node->entry, "from")) {
			if (seems_to_feed(loose->entry, node->entry))
				join(loose, node);
			loose = NULL;
		}
		if (node->pipes_out == 0 && may_be_piped(node->entry, "to"))
			loose = node;
	}
}

void join_pipelines(Node *root, const Reports *reports)
{
	for (size_t i = 0; i <= reports->count; i++)
		root[i].other_end = &root[i];
	join_linked(root + 1, reports);
	for (size_t i = 0; i <= reports->count; i++)
		join_loose_ends(&root[i]);
}
