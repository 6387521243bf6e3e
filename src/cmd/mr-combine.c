#include "aggregate/named.h"
#include "base/message.h"
#include "counters/write/program.h"
#include "group/external.h"
#include "group/hashing.h"
#include "hadoop/aggregate.h"
#include "job/program.h"
#include "tool/tool.h"

enum { MISSING = LONG_ONLY, VERIFY, WHERE };

typedef struct {
	Plan plan;
	const char *command;
	const char *reducer; /* of --verify */
} CombineOptions;

static void take_option(void *target, int id, const char *argument)
{
	CombineOptions *own = target;
	if (id == 'e')
		own->command = argument;
	else if (id == VERIFY)
		own->reducer = argument;
	else if (id == WHERE)
		fail_usage("--where is unsafe in a combiner, which sees only a part of each group; "
		           "give it to mr-reduce, or to mr-map to filter records");
	else
		plan_add_missing(&own->plan, argument);
}

static const OptionSet own_options = {
	(const Option[]){
		{'e', "exec", "CMD", "use a program as the combiner"},
		{VERIFY, "verify", "REDUCER", "tell whether -e changes what REDUCER prints"},
		{MISSING, "missing", "TEXT", "TEXT means no value; may be repeated"},
		{WHERE, "where", "EXPR", NULL},
		{0},
	},
	take_option};

static const char abbreviations[] =
	"e[xec] veri[fy] mi[ssing] ok[-status] sk[ip-bad] r[ejects] cs[v] se[parator] hea[der] "
	"k[ey-fields] ou[tput] me[mory] b[uffer-size] te[mp-dir] tempo[rary-directory] j[obs] "
	"co[unters] tr[ace] ha[doop] hel[p] vers[ion]";

static const char usage[] = "usage: mr-combine [options] AGGREGATES|-e CMD [FILE...]\n"
			    "Shrinks records in any order, leaving mr-reduce's result as it "
			    "is.\n" AGGREGATES_HELP;

/* It opens no report, as trial runs are no part of a job. */
static _Noreturn void verify(Filter *filter, const CombineOptions *own, Operands operands)
{
	if (!own->command)
		fail_usage("--verify needs -e CMD; the built-in aggregates are always safe");
	if (filter->stage.bad.skips)
		fail_usage("--verify skips no record; leave out --skip-bad and --rejects");
	if (filter->hadoop.is_on)
		fail_usage("--verify and --hadoop do not go together");
	filter->dialect.wants_text = true;
	filter->inputs = filter_inputs(filter, operands);
	filter->reader = inputs_reader(filter->inputs, filter->stage.tally);
	writer_open(&filter->writer, filter->output_path);
	verify_combiner(&filter->stage, own->command, own->reducer, &filter->reader.source,
	                &filter->writer.sink);
	writer_close(&filter->writer);
	writer_publish(&filter->writer);
	end_tool(0);
}

/* The header stays as it is, so that the reducer finds the same fields by the same names. */
static void pass_names_on(Filter *filter, Plan *plan, Span list)
{
	if (!filter_read_header(filter))
		filter_end(filter);
	plan_parse_named(plan, &filter->stage, list, &filter->heading.schema);
	filter_print_header(filter, filter->heading.line);
}

static void combine_with_aggregates(Filter *filter, const Plan *plan)
{
	/* Hadoop gives its combiner sorted keys, and does not sort them again. */
	const bool keeps_order = environment("mapreduce_task_id") != NULL;
	tally_note(filter->stage.tally, "aggregates", buffer_span(&plan->signature));
	if (combine_source(plan, keeps_order, &filter->reader.source, &filter->meter.sink))
		tally_note(filter->stage.tally, "plain", buffer_span(&plan->signature));
}

int main(int argc, char **argv)
{
	Filter filter = {0};
	const Stage *stage = &filter.stage;
	/* Too large for the stack, which cannot grow once ulimit -v is reached. */
	static CombineOptions own;
	const BoundOptions sets[] = {
		{&own_options, &own},           {&program_options, &filter.stage},
		{&bad_record_options, &filter}, {&refused_dialect_options, NULL},
		{&common_options, &filter},     {0}};
	Operands operands = filter_parse(&filter, "mr-combine",
	                                 &(Syntax){usage, sets, abbreviations, false}, argc, argv);
	if (own.command) {
		plan_refuse_options(&own.plan);
		refuse_names(&filter);
	}
	if (own.reducer)
		verify(&filter, &own, operands);
	const char *what =
		own.command ? "-e" : take_operand(&operands, "the aggregates, such as sum");
	if (stage->has_names)
		check_named_list(span_of(what));
	else if (!own.command)
		plan_parse_or_hadoop(&own.plan, stage, span_of(what));
	filter_begin(&filter, ROLE_COMBINE, what, filter_inputs(&filter, operands));
	if (stage->has_names)
		pass_names_on(&filter, &own.plan, span_of(what));
	if (own.command)
		note_program(stage->tally, own.command);
	if (own.command)
		combine_with_program(stage, own.command, &filter.reader.source, &filter.meter.sink);
	else
		combine_with_aggregates(&filter, &own.plan);
	filter_end(&filter);
}
