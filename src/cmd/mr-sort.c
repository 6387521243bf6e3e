#include "base/ending.h"
#include "base/message.h"
#include "sort/checker.h"
#include "sort/runs.h"
#include "sort/sorter.h"
#include "sys/limits.h"
#include "tool/tool.h"

enum { HEAD = LONG_ONLY };

static Filter filter;
static KeyDefs keys;
static unsigned flags;
static char separator = '\t';
static int action; /* 'c', 'C' or 'm'; 0 sorts */
static Order order;
static SortRules rules = {.order = &order, .traces = true, .head = UINT64_MAX};

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	switch (id) {
	case 'k':
		keydefs_parse(&keys, argument);
		break;
	case 't':
		separator = parse_separator(argument);
		break;
	case 'u':
		rules.unique = true;
		break;
	case HEAD:
		rules.head = parse_count(argument, 0, SIZE_MAX / 4, "--head");
		break;
	case 'c':
	case 'C':
	case 'm':
		if (action && action != id)
			fail_usage("-%c and -%c do not go together", action, id);
		action = id;
		break;
	default:
		flags |= key_flags_of((char)id);
	}
}

static const OptionSet own_options = {
	(const Option[]){
		{'k', "key", "KEYDEF", "sort by this key, as in sort(1); may be repeated"},
		{'t', "separator", "BYTE", "fields end at BYTE (default tab)"},
		{'t', "field-separator", "BYTE", NULL},
		{'b', "ignore-leading-blanks", NULL, "pass over blanks at the start of a field"},
		{'f', "ignore-case", NULL, "compare ASCII letters as upper case"},
		{'g', "general-numeric-sort", NULL, "compare as floating-point numbers"},
		{'n', "numeric-sort", NULL, "compare as decimal numbers"},
		{'r', "reverse", NULL, "reverse the order"},
		{'s', "stable", NULL, "changes nothing: the sort is always stable"},
		{'u', "unique", NULL, "keep the first record of each key"},
		{HEAD, "head", "N", "keep the first N records"},
		{'m', "merge", NULL, "merge files that are sorted already"},
		{'c', "check", NULL, "only check that the input is sorted"},
		{'C', "check-quietly", NULL, "as -c, with no message"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-sort [options] [FILE...]\n"
		 "Sorts records by key, in byte order. Equal keys keep their input order.\n",
	.sets = (const BoundOptions[]){{&own_options, NULL}, {&common_options, &filter}, {0}},
};

/* Whether the order depends on where a tab is. */
static bool has_field_key(void)
{
	for (const KeyDef *key = keys.items; key && key < keys.items + keys.count; key++)
		if (key->first_field > 1 || key->last_field > (key->last_byte > 0))
			return true;
	return keys.count == 0;
}

int main(int argc, char **argv)
{
	settings.key_fields = SIZE_MAX;
	const Operands operands = filter_parse(&filter, "mr-sort", &syntax, argc, argv);
	if (rules.unique && keys.count == 0 && settings.key_fields == SIZE_MAX)
		fail_usage("-u needs a key: -k1,1 keeps one record for each first field, -k1 one "
		           "of each line");
	if ((action == 'c' || action == 'C') && filter.output_path)
		fail_usage("-%c writes nothing, so it takes no -o", action);
	order = filter.hadoop.is_on
	                ? order_of_pairs(keys, flags)
	                : order_by_keys(keys, flags, separator,
	                                settings.key_fields == SIZE_MAX ? 1 : settings.key_fields);
	filter_begin(&filter, ROLE_SORT,
	             action == 'm' ? "-m"
	             : action      ? "-c"
	                           : NULL,
	             filter_inputs(&filter, operands));
	if ((!action || action == 'm') && !rules.unique && rules.head == UINT64_MAX)
		tally_note(&stage_tally, "passes", span_of("output"));
	filter.dialect.keys_by_tabs &= separator == '\t' && has_field_key();
	if (action == 'm') {
		merge_inputs(filter.inputs, &rules, &filter.meter.sink);
	} else if (action) {
		check_sorted((Checker){.order = &order,
		                       .purpose = action == 'C' ? CHECK_QUIETLY : CHECK_ALOUD,
		                       .refuses_repeats = rules.unique},
		             &filter.reader.source);
	} else {
		static Sorter *sorter;
		sorter = sorter_new(rules, settings.memory);
		sorter_read(sorter, &filter.reader.source);
		sorter_drain(sorter, &filter.meter.sink);
	}
	filter_finish(&filter);
	end_tool(0);
}
