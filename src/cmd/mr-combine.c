#include "base/ending.h"
#include "base/message.h"
#include "group/external.h"
#include "group/hashing.h"
#include "group/verify.h"
#include "input/bad.h"
#include "job/program.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY, VERIFY };

static Filter filter;
static Plan plan;
static const char *command;
static const char *verifying_reducer;

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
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
	.sets = (const BoundOptions[]){{&own_options, NULL},
                                       {&program_options, &filter.stage},
                                       {&bad_record_options, &filter},
                                       {&refused_dialect_options, NULL},
                                       {&common_options, &filter},
                                       {0}},
};

/* It opens no report, as trial runs are no part of a job. */
static _Noreturn void verify(Operands operands)
{
	if (!command)
		fail_usage("--verify needs -e CMD; the built-in aggregates are always safe");
	if (bad_policy.skips)
		fail_usage("--verify skips no record; leave out --skip-bad and --rejects");
	if (filter.hadoop.is_on)
		fail_usage("--verify and --hadoop do not go together");
	filter.dialect.wants_text = true;
	filter.inputs = filter_inputs(&filter, operands);
	filter.reader = inputs_reader(filter.inputs, filter.stage.tally);
	writer_open(&filter.writer, filter.output_path);
	verify_combiner(&filter.stage, command, verifying_reducer, &filter.reader.source,
	                &filter.writer.sink);
	writer_close(&filter.writer);
	writer_publish(&filter.writer);
	end_tool(0);
}

int main(int argc, char **argv)
{
	Operands operands = filter_parse(&filter, "mr-combine", &syntax, argc, argv);
	if (command)
		plan_refuse_options(&plan);
	if (verifying_reducer)
		verify(operands);
	const char *what = command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (!command)
		plan_parse(&plan, what);
	filter_begin(&filter, ROLE_COMBINE, what, filter_inputs(&filter, operands));
	if (!command)
		tally_note(&stage_tally, "aggregates", buffer_span(&plan.signature));
	if (command)
		combine_with_program(&filter.stage, command, &filter.reader.source,
		                     &filter.meter.sink);
	else if (combine_source(&plan, &filter.reader.source, &filter.meter.sink))
		tally_note(&stage_tally, "plain", buffer_span(&plan.signature));
	filter_finish(&filter);
	end_tool(0);
}
