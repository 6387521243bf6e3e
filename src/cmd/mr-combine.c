#include "aggregate/external.h"
#include "aggregate/hashing.h"
#include "base/ending.h"
#include "task/program.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY };

static Plan plan;
static const char *command;

static void take_option(int id, const char *argument)
{
	if (id == 'e')
		command = argument;
	else if (id == MISSING)
		plan_add_missing(&plan, argument);
}

static const OptionSet own_options = {
	(const Option[]){
		{'e', "exec", "CMD", "use a program as the combiner"},
		{MISSING, "missing", "TEXT", "TEXT means no value; may be repeated"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-combine [options] AGGREGATES|-e CMD [FILE...]\n"
		 "Shrinks records in any order, leaving mr-reduce's result as it "
		 "is.\n" AGGREGATES_HELP,
	.sets = (const OptionSet *const[]){&own_options, &program_options, &bad_record_options,
                                           &common_options, NULL},
};

int main(int argc, char **argv)
{
	Operands operands = stage_parse("mr-combine", &syntax, argc, argv);
	const char *what = command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (!command)
		plan_parse(&plan, what);
	stage_begin(ROLE_COMBINE, what, inputs_named(operands));
	if (command)
		combine_with_program(command, &stage.reader.source, &stage.meter.sink);
	else if (combine_source(&plan, &stage.reader.source, &stage.meter.sink))
		tally_note(&stage_tally, "plain", buffer_span(&plan.signature));
	stage_finish();
	end_tool(0);
}
