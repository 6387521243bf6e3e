#include "aggregate/hashing.h"
#include "base/ending.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY };

static Plan plan;

static void take_option(int id, const char *argument)
{
	if (id == MISSING)
		plan_add_missing(&plan, argument);
}

static const OptionSet own_options = {
	(const Option[]){
		{MISSING, "missing", "TEXT", "TEXT means no value; may be repeated"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-combine [options] AGGREGATES [FILE...]\n"
		 "Shrinks records in any order, leaving mr-reduce's result as it "
		 "is.\n" AGGREGATES_HELP,
	.sets = (const OptionSet *const[]){&own_options, &bad_record_options, &common_options,
                                           NULL},
};

int main(int argc, char **argv)
{
	Operands operands = stage_parse("mr-combine", &syntax, argc, argv);
	const char *aggregates = take_operand(&operands, "the aggregates, such as sum");
	plan_parse(&plan, aggregates);
	stage_begin(ROLE_COMBINE, aggregates, inputs_named(operands));
	if (combine_source(&plan, &stage.reader.source, &stage.meter.sink))
		tally_note(&stage_tally, "plain", buffer_span(&plan.signature));
	stage_finish();
	end_tool(0);
}
