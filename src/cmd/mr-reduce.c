#include "aggregate/external.h"
#include "aggregate/hashing.h"
#include "aggregate/reducer.h"
#include "base/ending.h"
#include "base/message.h"
#include "base/settings.h"
#include "counters/matches.h"
#include "record/pairs.h"
#include "task/program.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY, COUNT, NO_CHECK };

static Plan plan;
static const char *command;
static bool sorts;
static bool checks = true;

static void take_option(int id, const char *argument)
{
	if (id == 'e')
		command = argument;
	else if (id == MISSING)
		plan_add_missing(&plan, argument);
	else if (id == COUNT)
		add_match_counter(argument);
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
	.sets = (const OptionSet *const[]){&own_options, &program_options, &bad_record_options,
                                           &refused_dialect_options, &common_options, NULL},
};

static void check_part_key(void)
{
	const char *text = environment("MR_PART_KEY");
	const size_t width = text ? parse_count(text, 0, SIZE_MAX, "MR_PART_KEY") : 0;
	if (settings.key_fields < width && !pairs.is_on)
		warn_once(
			"part-key",
			"field %zu helps to choose the part but is not in the key, so a key may "
			"come out of several parts; give mr-reduce -K%zu, or partition by its key",
			width, width);
}

static void reduce_with_aggregates(void)
{
	static PairAdaptor joiner;
	Sink *out = results_from_pairs(&joiner, &stage.meter.sink);
	check_part_key();
	tally_note(&stage_tally, "aggregates", buffer_span(&plan.signature));
	if (sorts) {
		reduce_unsorted(&plan, &stage.reader.source, out);
		return;
	}
	Reducer *reducer = reducer_new(&plan, checks, out);
	reducer_read(reducer, &stage.reader.source);
	reducer_finish(reducer);
}

int main(int argc, char **argv)
{
	Operands operands = stage_parse("mr-reduce", &syntax, argc, argv);
	const char *what = command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (command)
		plan_refuse_options(&plan);
	else
		plan_parse(&plan, what);
	stage_begin(ROLE_REDUCE, what, inputs_named(operands));
	if (!command)
		reduce_with_aggregates();
	else if (sorts)
		sort_and_reduce_with_program(command, &stage.reader.source, &stage.meter.sink);
	else
		reduce_with_program(command, checks, &stage.reader.source, &stage.meter.sink);
	stage_finish();
	end_tool(0);
}
