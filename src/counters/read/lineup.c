#include "counters/read/lineup.h"

#include "counters/read/links.h"

#include <stdlib.h>

typedef struct {
	size_t pipes_in, pipes_out; /* that are known to lead to a stage */
	Node *other_end;            /* of its pipeline, while it is the first or the last */
} Joints;

typedef struct {
	Node *root;
	const Ledger *ledger;
	Joints *joints; /* numbered as the nodes */
} Lineup;

static Node *node_of(const Lineup *lineup, const Entry *entry)
{
	return lineup->root + 1 + (entry - lineup->ledger->entries);
}

static Joints *joints_of(const Lineup *lineup, const Node *node)
{
	return &lineup->joints[node - lineup->root];
}

static void join(const Lineup *lineup, Node *writer, Node *reader)
{
	Node *first = joints_of(lineup, writer)->other_end;
	Node *last = joints_of(lineup, reader)->other_end;
	if (writer->after || reader->before || first == reader)
		return;
	writer->after = reader;
	reader->before = writer;
	joints_of(lineup, first)->other_end = last;
	joints_of(lineup, last)->other_end = first;
}

/* A stage that several feed starts a pipeline, as no one of them accounts for what it took in. */
static void join_linked(const Lineup *lineup)
{
	Links links = links_of(lineup->ledger);
	for (size_t i = 0; i < links.count; i++) {
		const Link *link = &links.items[i];
		joints_of(lineup, node_of(lineup, link->writer))->pipes_out +=
			link->kind == LINK_PIPE || link->kind == LINK_OUT_OF_TASK;
		joints_of(lineup, node_of(lineup, link->reader))->pipes_in +=
			link->kind == LINK_PIPE || link->kind == LINK_INTO_TASK;
	}
	for (size_t i = 0; i < links.count; i++) {
		const Link *link = &links.items[i];
		Node *writer = node_of(lineup, link->writer),
		     *reader = node_of(lineup, link->reader);
		if (link->kind == LINK_PIPE && writer->parent == reader->parent &&
		    joints_of(lineup, reader)->pipes_in == 1)
			join(lineup, writer, reader);
	}
	links_free(&links);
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

static void join_loose_ends(const Lineup *lineup, const Node *parent)
{
	Node *loose = NULL;
	for (const Node *child = parent->child; child; child = child->next) {
		const Entry *entry = child->entry;
		Node *node = node_of(lineup, entry);
		if (entry->kind != KIND_STAGE) {
			loose = NULL;
			continue;
		}
		if (loose && joints_of(lineup, node)->pipes_in == 0 &&
		    may_be_piped(entry, "from")) {
			if (seems_to_feed(loose->entry, entry))
				join(lineup, loose, node);
			loose = NULL;
		}
		if (joints_of(lineup, node)->pipes_out == 0 && may_be_piped(entry, "to"))
			loose = node;
	}
}

void line_up(Node *root, const Ledger *ledger)
{
	const Lineup lineup = {root, ledger, allocate(ledger->count + 1, sizeof(Joints))};
	for (size_t i = 0; i <= ledger->count; i++)
		lineup.joints[i].other_end = &root[i];
	join_linked(&lineup);
	for (size_t i = 0; i <= ledger->count; i++)
		join_loose_ends(&lineup, &root[i]);
	free(lineup.joints);
}
