#include "counters/read/mismatch.h"

#include "base/message.h"
#include "counters/read/links.h"
#include "counters/read/outline.h"

#include <stdlib.h>

/* A note such as "-K1 sum:2,count". */
typedef struct {
	int64_t key_fields;
	Span items;
} Signature;

typedef struct {
	const Entry *combiner;
	const Entry *reducer; /* NULL if there is no misfit */
} Misfit;

/* Follows one combiner's records from link to link. */
typedef struct {
	Links links;
	const Entry **followed_for; /* for each link, the last combiner whose records took it */
	const Link **pending;
	size_t pending_count;
	bool has_arrived; /* at a reducer that fits */
} Trail;

static Signature signature_of(Span note)
{
	Signature signature = {0};
	const Span key = span_cut(&note, ' ');
	if (key.size > 2 && span_to_integer(span_after(key, 2), &signature.key_fields))
		signature.items = note;
	return signature;
}

static bool is_listed(Span item, Span list)
{
	while (list.size > 0)
		if (span_equal(span_cut(&list, ','), item))
			return true;
	return false;
}

/* Of a field in its key, a combiner only drops repeats. In the reducer's key, all are alike. */
static bool survives(Span item, Signature combiner, Signature reducer)
{
	Span number = item;
	const Span name = span_cut(&number, ':');
	int64_t field;
	if (!span_to_integer(number, &field))
		return false;
	if (field > combiner.key_fields)
		return is_listed(item, combiner.items);
	return is_listed(name, span_of("min,max,first,distinct,unique")) ||
	       (field <= reducer.key_fields && is_listed(name, span_of("last,mode")));
}

static bool misreads(const Entry *stage, const Entry *combiner)
{
	const Span note = entry_note(stage, "aggregates");
	if (!note.data)
		return false;
	const Signature wanted = signature_of(note);
	const Signature given = signature_of(entry_note(combiner, "plain"));
	for (Span items = wanted.items; items.size > 0;)
		if (!survives(span_cut(&items, ','), given, wanted))
			return true;
	return wanted.key_fields > given.key_fields;
}

static bool has_merged(const Entry *combiner)
{
	return entry_count(combiner, "in") - entry_count(combiner, "bad") >
	       entry_count(combiner, "out") + entry_count(combiner, "empty");
}

static void follow(Trail *trail, const Entry *combiner, const Entry *writer, bool into_tasks)
{
	const Links links = links_from(&trail->links, writer);
	for (size_t i = 0; i < links.count; i++) {
		const Link *link = &links.items[i];
		const Entry **last = &trail->followed_for[link - trail->links.items];
		if ((link->kind == LINK_INTO_TASK) != into_tasks || *last == combiner ||
		    link->reader->verdict != VERDICT_COUNTED)
			continue;
		*last = combiner;
		trail->pending[trail->pending_count++] = link;
	}
}

/* The first stage found to misread the combiner's records, or NULL. */
static const Entry *find_misreader(Trail *trail, const Entry *combiner)
{
	trail->pending_count = 0;
	trail->has_arrived = false;
	follow(trail, combiner, combiner, false);
	while (trail->pending_count > 0) {
		const Link *link = trail->pending[--trail->pending_count];
		const Entry *reader = link->reader;
		const bool is_printed = link->kind == LINK_OUT_OF_TASK;
		if (!is_printed && entry_count(reader, "in") > 0 && misreads(reader, combiner))
			return reader;
		/* A plain combiner that fits leaves the fields in their places. */
		const Span passes = entry_note(reader, "passes");
		if (is_printed || passes.data || entry_note(reader, "plain").data)
			follow(trail, combiner, reader, !is_printed && span_is(passes, "tasks"));
		else
			trail->has_arrived |= is_tool(reader->name, "mr-reduce");
	}
	return NULL;
}

/* Prefers one whose combiner has merged records. Marks the combiners whose reducer is unknown. */
static Misfit linked_misfit(const Ledger *ledger, bool *is_loose)
{
	Trail trail = {.links = links_of(ledger)};
	trail.followed_for = allocate(trail.links.count + 1, sizeof(Entry *));
	trail.pending = allocate(trail.links.count + 1, sizeof(Link *));
	Misfit misfit = {0};
	for (size_t i = 0; i < ledger->count; i++) {
		const Entry *stage = &ledger->entries[i];
		if (stage->verdict != VERDICT_COUNTED || !entry_note(stage, "plain").data)
			continue;
		const Entry *reducer = find_misreader(&trail, stage);
		is_loose[i] = !trail.has_arrived;
		misfit = reducer ? (Misfit){stage, reducer} : misfit;
		if (reducer && has_merged(stage))
			break;
	}
	free(trail.followed_for);
	free(trail.pending);
	links_free(&trail.links);
	return misfit;
}

/* Other programs leave no trace, so this goes by the order in which the stages started. */
static Misfit likely_misfit(const Ledger *ledger, const bool *is_loose)
{
	Node *root = outline_of(ledger);
	Misfit misfit = {0};
	size_t depth = 0;
	for (const Node *node = root; !misfit.reducer && (node = outline_step(node, &depth));) {
		const Entry *stage = node->entry;
		if (stage->kind != KIND_STAGE || stage->verdict != VERDICT_COUNTED)
			continue;
		const bool is_reducer = is_tool(stage->name, "mr-reduce");
		if (misfit.combiner && is_reducer && misreads(stage, misfit.combiner))
			misfit.reducer = stage;
		else if (is_loose[stage - ledger->entries])
			misfit.combiner = stage;
		else if (is_reducer || is_tool(stage->name, "mr-map"))
			misfit.combiner = NULL;
	}
	free(root);
	return misfit;
}

bool combiners_fit(const Ledger *ledger)
{
	bool *is_loose = allocate(ledger->count + 1, sizeof(bool));
	Misfit misfit = linked_misfit(ledger, is_loose);
	const bool is_certain = misfit.reducer && has_merged(misfit.combiner);
	if (!misfit.reducer)
		misfit = likely_misfit(ledger, is_loose);
	free(is_loose);
	if (misfit.reducer)
		warn(is_certain
		             ? "'%s' took the partial results of '%s' for records; give both the "
		               "same aggregates and key"
		             : "'%s' follows '%s', so it may take partial results for records; "
		               "give both the same aggregates and key",
		     excerpt(misfit.reducer->name), excerpt(misfit.combiner->name));
	return !is_certain;
}
