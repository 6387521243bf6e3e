/* Which reports count. mr-counters(5) states the rules. */
#include "counters/read/ledger.h"

#include <stdlib.h>

/* What judging needs to know about an entry besides. Numbers are from 1, and 0 is none. */
typedef struct {
	size_t key;           /* its task key, or else that of its nearest ancestor with one */
	size_t earlier_rival; /* another entry with the same task key */
	bool is_placed;
} Standing;

typedef struct {
	Ledger *ledger;
	Standing *standings;
	size_t *order;       /* of entries, parents first */
	Names keys;          /* so numbered that an attempt's ancestors have lower ones */
	size_t *last_rivals; /* for each key */
} Court;

static Span parent_id(Span id)
{
	while (id.size > 0 && id.data[--id.size] != '/')
		continue;
	return id;
}

static Entry *nearest_ancestor(const Ledger *ledger, Span id)
{
	for (id = parent_id(id); id.size > 0; id = parent_id(id)) {
		const size_t number = names_find(&ledger->ids, id);
		if (number != NO_NAME)
			return &ledger->entries[number];
	}
	return NULL;
}

static Standing *standing_of(const Court *court, const Entry *entry)
{
	return &court->standings[entry - court->ledger->entries];
}

static void order_parents_first(Court *court)
{
	const Entry *entries = court->ledger->entries;
	size_t placed = 0;
	for (size_t i = 0; i < court->ledger->count; i++) {
		const size_t start = placed;
		for (const Entry *up = &entries[i]; up && !standing_of(court, up)->is_placed;
		     up = up->parent)
			placed++;
		const Entry *up = &entries[i];
		for (size_t at = placed; up && at > start; up = up->parent) {
			standing_of(court, up)->is_placed = true;
			court->order[--at] = (size_t)(up - entries);
		}
	}
}

static void assign_key(Court *court, size_t number, Buffer *key)
{
	const Entry *entry = &court->ledger->entries[number];
	Standing *standing = &court->standings[number];
	standing->key = entry->parent ? standing_of(court, entry->parent)->key : 0;
	if (entry->kind != KIND_RUN && entry->kind != KIND_TASK)
		return;
	const Span task = entry_note(entry, "task");
	if (!task.data)
		return;
	buffer_set(key, span_of(kind_names[entry->kind]));
	if (entry->kind == KIND_RUN)
		buffer_add_count(key, standing->key);
	else
		buffer_add(key, parent_id(entry->id));
	buffer_add_byte(key, '\t');
	buffer_add(key, task);
	standing->key = names_add(&court->keys, buffer_span(key)) + 1;
	standing->earlier_rival = court->last_rivals[standing->key];
	court->last_rivals[standing->key] = number + 1;
}

static bool is_good(const Entry *attempt)
{
	for (const Entry *up = attempt->parent; up; up = up->parent)
		if (!ended_well(up) || up->verdict == VERDICT_REPLACED)
			return false;
	return attempt->state == STATE_OK;
}

/* Clocks can step back, so they decide only where a file's order cannot. */
static bool is_earlier(const Entry *a, const Entry *b)
{
	if (a->is_around_caller != b->is_around_caller)
		return b->is_around_caller;
	if (a->source == b->source)
		return a->id.data < b->id.data;
	return a->updated != b->updated ? a->updated < b->updated : a->source < b->source;
}

static void replace_rivals(const Court *court, size_t last)
{
	Entry *entries = court->ledger->entries;
	const Entry *winner = NULL;
	for (size_t at = last; at; at = court->standings[at - 1].earlier_rival)
		if (is_good(&entries[at - 1]) && (!winner || is_earlier(winner, &entries[at - 1])))
			winner = &entries[at - 1];
	for (size_t at = last; winner && at; at = court->standings[at - 1].earlier_rival) {
		Entry *rival = &entries[at - 1];
		/* Order and clocks may disagree, and still only one good attempt may stand. */
		if (rival != winner && rival->state != STATE_RUNNING &&
		    (is_earlier(rival, winner) || is_good(rival)))
			rival->verdict = VERDICT_REPLACED;
	}
}

static void pass_verdict(Entry *entry)
{
	const Entry *parent = entry->parent;
	const bool is_replaced = entry->verdict == VERDICT_REPLACED;
	entry->in_replaced_run =
		(is_replaced && entry->kind == KIND_RUN) || (parent && parent->in_replaced_run);
	entry->under_pipe = parent && (parent->state == STATE_PIPE || parent->under_pipe);
	if (is_replaced || (parent && parent->verdict == VERDICT_REPLACED))
		entry->verdict = VERDICT_REPLACED;
	else if (entry->under_pipe && !ended_well(entry))
		entry->verdict = VERDICT_STOPPED;
	else if (parent && parent->verdict != VERDICT_COUNTED)
		entry->verdict = parent->verdict;
	else
		entry->verdict = ended_well(entry) ? VERDICT_COUNTED : VERDICT_VOID;
}

void ledger_judge(Ledger *ledger)
{
	Court court = {
		.ledger = ledger,
		.standings = allocate(ledger->count + 1, sizeof(Standing)),
		.order = allocate(ledger->count + 1, sizeof(size_t)),
		.last_rivals = allocate(ledger->count + 1, sizeof(size_t)),
	};
	Buffer key = {0};
	for (size_t i = 0; i < ledger->count; i++)
		ledger->entries[i].parent = nearest_ancestor(ledger, ledger->entries[i].id);
	order_parents_first(&court);
	for (size_t i = 0; i < ledger->count; i++)
		assign_key(&court, court.order[i], &key);
	for (size_t i = 1; i <= court.keys.count; i++)
		replace_rivals(&court, court.last_rivals[i]);
	for (size_t i = 0; i < ledger->count; i++)
		pass_verdict(&ledger->entries[court.order[i]]);
	buffer_free(&key);
	names_free(&court.keys);
	free(court.standings);
	free(court.order);
	free(court.last_rivals);
}
