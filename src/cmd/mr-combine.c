#include "aggregate/external.h"
#include "aggregate/hashing.h"
#include "aggregate/verify.h"
#include "base/ending.h"
#include "base/message.h"
#include "record/bad.h"
#include "record/pairs.h"
#include "task/program.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY, VERIFY };

static Plan plan;
static const char *command;
static const char *verifying_reducer;

static void take_option(int id, const char *argument)
{
	if (id == 'e')
		command = argument;
	else if (id == VERIFY)
		verifying_reducer = argument;
	else if (id == MISSING)
		plan_add_missing(&plan, argument);
}

static const OptionSet own_options = {
	(const Option[]){
		{'e', "exec", "CMD", "use a program as the combiner"},
		{VERIFY, "verify", "REDUCER", "tell whether -e changes what REDUCER prints"},
		{MISSING, "missing", "TEXT", "TEXT means no value; may be repeated"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-combine [options] AGGREGATES|-e CMD [FILE...]\n"
		 "Shrinks records in any order, leaving mr-reduce's result as it "
		 "is.\n" AGGREGATES_HELP,
	.sets = (const OptionSet *const[]){&own_options, &program_options, &bad_record_options,
                                           &refused_dialect_options, &common_options, NULL},
};

/* It opens no report, as trial runs are no part of a job. */
static _Noreturn void verify(Operands operands)
{
	if (!command)
		fail_usage("--verify needs -e CMD; the built-in aggregates are always safe");
	if (bad_policy.skips)
		fail_usage("--verify skips no record; leave out --skip-bad and --rejects");
	if (pairs.is_on)
		fail_usage("--verify and --hadoop do not go together");
	dialect.wants_text = true;
	stage.inputs = inputs_named(operands);
	stage.reader = inputs_reader(stage.inputs);
	writer_open(&stage.writer, stage.output_path);
	verify_combiner(command, verifying_reducer, &stage.reader.source, &stage.writer.sink);
	writer_close(&stage.writer);
	writer_publish(&stage.writer);
	end_tool(0);
}

int main(int argc, char **argv)
{
	Operands operands = stage_parse("mr-combine", &syntax, argc, argv);
	if (command)
		plan_refuse_options(&plan);
	if (verifying_reducer)
		verify(operands);
	const char *what = command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (!command)
		plan_parse(&plan, what);
	stage_begin(ROLE_COMBINE, what, inputs_named(operands));
	if (!command)
		tally_note(&stage_tally, "aggregates", buffer_span(&plan.signature));
	if (command)
		combine_with_program(command, &stage.reader.source, &stage.meter.sink);
	else if (combine_source(&plan, &stage.reader.source, &stage.meter.sink))
		tally_note(&stage_tally, "plain", buffer_span(&plan.signature));
	stage_finish();
	end_tool(0);
}
