#include "base/ending.h"
#include "base/message.h"
#include "counters/write/matches.h"
#include "group/external.h"
#include "group/hashing.h"
#include "group/reducer.h"
#include "job/program.h"
#include "sys/limits.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY, COUNT, NO_CHECK };

static Filter filter;
static Plan plan;
static const char *command;
static bool sorts;
static bool checks = true;

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	if (id == 'e')
		command = argument;
	else if (id == MISSING)
		plan_add_missing(&plan, argument);
	else if (id == COUNT)
		count_rules_add(&filter.stage.counts, argument);
	else if (id == NO_CHECK)
		checks = false;
	else
		sorts = true;
}

static const OptionSet own_options = {
	(const Option[]){
		{'e', "exec", "CMD", "use a program as the reducer"},
		{'s', "sort", NULL, "take records in any order, and print keys in byte order"},
		{NO_CHECK, "no-check", NULL, "let a key come back, as a group of its own"},
		{MISSING, "missing", "TEXT", "TEXT means no value; may be repeated"},
		{COUNT, "count", "GROUP,NAME=ERE", "count the keys that match; may be repeated"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-reduce [options] AGGREGATES|-e CMD [FILE...]\n"
		 "Prints each key and its aggregates. Equal keys must be adjacent, or use "
		 "-s.\n" AGGREGATES_HELP,
	.sets = (const BoundOptions[]){{&own_options, NULL},
                                       {&program_options, &filter.stage},
                                       {&bad_record_options, &filter},
                                       {&refused_dialect_options, NULL},
                                       {&common_options, &filter},
                                       {0}},
};

static void check_part_key(void)
{
	const char *text = environment("MR_PART_KEY");
	const size_t width = text ? parse_count(text, 0, SIZE_MAX, "MR_PART_KEY") : 0;
	if (settings.key_fields < width && !filter.hadoop.is_on)
		warn_once(
			"part-key",
			"field %zu helps to choose the part but is not in the key, so a key may "
			"come out of several parts; give mr-reduce -K%zu, or partition by its key",
			width, width);
}

static void reduce_with_aggregates(void)
{
	static WireAdaptor joiner;
	Sink *out = wire_adapt(filter.stage.wire, RECORDS_TO_RESULTS, &joiner, &filter.meter.sink);
	check_part_key();
	tally_note(&stage_tally, "aggregates", buffer_span(&plan.signature));
	if (sorts) {
		reduce_unsorted(&plan, &filter.reader.source, out);
		return;
	}
	Reducer *reducer = reducer_new(&plan, checks, out);
	reducer_read(reducer, &filter.reader.source);
	reducer_finish(reducer);
}

int main(int argc, char **argv)
{
	Operands operands = filter_parse(&filter, "mr-reduce", &syntax, argc, argv);
	const char *what = command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (command)
		plan_refuse_options(&plan);
	else
		plan_parse(&plan, what);
	filter_begin(&filter, ROLE_REDUCE, what, filter_inputs(&filter, operands));
	if (!command)
		reduce_with_aggregates();
	else if (sorts)
		sort_and_reduce_with_program(&filter.stage, command, &filter.reader.source,
		                             &filter.meter.sink);
	else
		reduce_with_program(&filter.stage, command, checks, &filter.reader.source,
		                    &filter.meter.sink);
	filter_finish(&filter);
	end_tool(0);
}
