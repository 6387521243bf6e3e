#include "counters/read/totals.h"

#include "base/escape.h"
#include "base/message.h"

#include <stdlib.h>

typedef struct {
	const Ledger *ledger;
	Totals totals;
	Names keys; /* "GROUP\tNAME" as in the file, numbered as the totals */
	Buffer scratch;
} Adder;

static Span unescaped_copy(Adder *adder, Span text)
{
	adder->scratch.size = 0;
	add_unescaped(&adder->scratch, text);
	return arena_copy(&adder->totals.arena, buffer_span(&adder->scratch));
}

static Total *total_for(Adder *adder, Span key)
{
	Totals *totals = &adder->totals;
	const size_t number = names_add(&adder->keys, key);
	if (number == totals->count) {
		const Span group = unescaped_copy(adder, span_cut(&key, '\t'));
		const Span name = unescaped_copy(adder, key);
		totals->items =
			grow(totals->items, &totals->capacity, ++totals->count, sizeof(Total));
		totals->items[number] = (Total){group, name, builtin_named(group, name), {0}, true};
	}
	return &totals->items[number];
}

static void declare(Adder *adder, const char *group, const char *name)
{
	char *key = format_text("%s\t%s", group, name);
	total_for(adder, span_of(key));
	free(key);
}

/* Until they are sorted, the first totals are numbered as the builtins. */
static void count_failure(Adder *adder, const Builtin *launch)
{
	for (size_t i = 0; builtins[i].group; i++)
		if (builtins[i].source == FROM_FAILURE && builtins[i].roles == launch->roles)
			sum_add(&adder->totals.items[i].sum, 1);
}

static void add_count(Adder *adder, const Entry *entry, Span key, int64_t value)
{
	const bool counts = entry->verdict == VERDICT_COUNTED;
	if (!counts && names_find(&adder->keys, key) == NO_NAME)
		return;
	Total *total = total_for(adder, key);
	const Builtin *builtin = total->builtin;
	if (builtin && builtin->source == FROM_LAUNCH) {
		sum_add(&total->sum, value);
		if (!ended_well(entry) && entry->state != STATE_RUNNING && !entry->under_pipe)
			count_failure(adder, builtin);
	} else if (counts && builtin && builtin->source == FROM_PEAK_MEMORY) {
		total->sum.low = value > total->sum.low ? value : total->sum.low;
	} else if (counts) {
		sum_add(&total->sum, value);
	}
}

static void add_entry(Adder *adder, const Entry *entry)
{
	Span rest = entry->body;
	for (Count count; next_count(&rest, &count);) {
		if (!count.is_damaged)
			add_count(adder, entry, count.key, count.value);
		else if (entry->verdict == VERDICT_COUNTED)
			fail_data("%s: a count is damaged: '%s'; mend or remove that line",
			          adder->ledger->sources[entry->source].path, excerpt(count.line));
	}
}

/* Hadoop puts three groups first, and sorts the rest by their names in its code. */
static int compare_groups(Span a, Span b)
{
	static const char *const first[] = {FILE_SYSTEM_GROUP, JOB_GROUP, FRAMEWORK_GROUP};
	Span names[] = {a, b};
	for (size_t i = 0; i < COUNT_OF(first); i++)
		if (span_is(a, first[i]) || span_is(b, first[i]))
			return span_is(b, first[i]) - span_is(a, first[i]);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if (span_is(names[i], INPUT_FORMAT_GROUP))
			names[i] = span_of("org.apache.hadoop.mapreduce.lib.input.");
		else if (span_is(names[i], OUTPUT_FORMAT_GROUP))
			names[i] = span_of("org.apache.hadoop.mapreduce.lib.output.");
	}
	const int order = span_compare(names[0], names[1]);
	return order ? order : span_compare(a, b);
}

static int compare_totals(const void *left, const void *right)
{
	const Total *a = left, *b = right;
	if (!span_equal(a->group, b->group))
		return compare_groups(a->group, b->group);
	if (a->builtin && b->builtin)
		return (a->builtin > b->builtin) - (a->builtin < b->builtin);
	if (a->builtin || b->builtin)
		return a->builtin ? -1 : 1;
	return span_compare(a->name, b->name);
}

Totals totals_of(const Ledger *ledger)
{
	Adder adder = {.ledger = ledger};
	for (const Builtin *builtin = builtins; builtin->group; builtin++)
		declare(&adder, builtin->group, builtin->name);
	for (size_t i = 0; bad_reasons[i]; i++)
		declare(&adder, BAD_GROUP, bad_reasons[i]);
	const size_t declared = adder.totals.count;

	bool has_stage = false;
	for (size_t i = 0; i < ledger->count; i++) {
		has_stage |= ledger->entries[i].kind == KIND_STAGE;
		if (!ledger->entries[i].in_replaced_run)
			add_entry(&adder, &ledger->entries[i]);
	}
	for (Total *total = adder.totals.items; total < adder.totals.items + declared; total++)
		total->is_listed = total->sum.low || total->sum.wraps ||
		                   (has_stage && span_is(total->group, FRAMEWORK_GROUP));
	qsort(adder.totals.items, adder.totals.count, sizeof(Total), compare_totals);
	names_free(&adder.keys);
	buffer_free(&adder.scratch);
	return adder.totals;
}

void totals_free(Totals *totals)
{
	free(totals->items);
	arena_free(&totals->arena);
	*totals = (Totals){0};
}

int64_t total_value(const Total *total)
{
	if (total->sum.wraps)
		fail_data("counter '%s,%s' overflows 64 bits", excerpt(total->group),
		          excerpt(total->name));
	return total->sum.low;
}
