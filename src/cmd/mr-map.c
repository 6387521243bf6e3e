#include "base/ending.h"
#include "base/message.h"
#include "counters/write/matches.h"
#include "input/rejects.h"
#include "job/tasks.h"
#include "map/dialect.h"
#include "map/engine.h"
#include "map/splits.h"
#include "sys/limits.h"
#include "tool/tool.h"

#include <stdlib.h>

enum { COUNT = LONG_ONLY, LOWER, SPLIT, SPLIT_SIZE, MOST_SHARES = 1000000 };

/* Large enough that starting a program costs little, small enough to keep cores evenly busy. */
static Filter filter;
static MapJob job = {.split_size = 16 * (size_t)MIB};
static size_t share, share_count;
static bool lowers;

static void parse_share(const char *text)
{
	Span count = span_of(text);
	if (!span_has(count, '/'))
		fail_usage("--split: '%s' is not I/N, such as 0/4", text);
	char *index = copy_text(span_cut(&count, '/'));
	share_count = parse_count(count.data, 1, MOST_SHARES, "--split");
	share = parse_count(index, 0, share_count - 1, "--split");
	free(index);
}

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	if (id == 'e')
		job.command = argument;
	else if (id == LOWER)
		lowers = true;
	else if (id == COUNT)
		count_rules_add(&filter.stage.counts, argument);
	else if (id == SPLIT)
		parse_share(argument);
	else if ((job.split_size = parse_size(argument, KIB, "--split-size")) == 0)
		fail_usage("--split-size: a split holds at least one byte");
}

static const OptionSet own_options = {
	(const Option[]){
		{'e', "exec", "CMD", "use a program as the mapper"},
		{LOWER, "lower", NULL, "put records in lower case"},
		{COUNT, "count", "GROUP,NAME=ERE", "count matches in the input; may be repeated"},
		{SPLIT, "split", "I/N", "read only share I of N, counted from 0"},
		{SPLIT_SIZE, "split-size", "SIZE",
                 "give each task about this much input (default 16M)"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-map [options] MAPPER [FILE...]\n"
		 "Turns lines into records. MAPPER is one of:\n"
		 "  words        WORD<tab>1 for each word\n"
		 "  lines        each line\n"
		 "  fields LIST  the chosen fields, such as 3,5-7,9- or NAME,2:1-7,=TEXT,@file\n"
		 "  match ERE    the groups of each match, or MATCH<tab>1\n"
		 "  parse ERE    the groups of each line, which must match\n"
		 "  -e CMD       what a program prints\n",
	.sets = (const BoundOptions[]){{&dialect_options, NULL},
                                       {&own_options, NULL},
                                       {&program_options, &filter.stage},
                                       {&task_options, &filter.stage},
                                       {&bad_record_options, &filter},
                                       {&common_options, &filter},
                                       {0}},
};

int main(int argc, char **argv)
{
	static WireAdaptor cutter;
	Operands operands = filter_parse(&filter, "mr-map", &syntax, argc, argv);
	dialect_settle();
	if (filter.stage.retries > 0 && !job.command && !filter.stage.pipeline)
		fail_usage("--retries reruns a program, so it needs -e CMD or -x PIPELINE");
	job.mapper = job.command ? (Mapper){.type = &lines_mapper} : take_mapper(&operands);
	if (lowers)
		job.mapper = lowered(job.mapper);
	Inputs inputs = inputs_named(operands);
	if (filter.hadoop.largest_first)
		inputs_put_largest_first(inputs);
	const Input first = inputs.count > 0 ? inputs.items[0] : (Input){0};
	if (share_count > 0)
		inputs_keep_share(&inputs, share, share_count);
	filter.report.runs_tasks = job.command || filter.stage.pipeline;
	filter.report.runs_stages = filter.stage.pipeline && !job.command;
	filter_begin(&filter, ROLE_MAP, job.command ? "-e" : job.mapper.type->name, inputs);
	/* In a pipeline, the later stages have better use for the cores. */
	if (!filter.writer.is_regular)
		turns_sleep_at_once();
	if (filter.report.runs_tasks)
		map_in_tasks(&filter.stage, job, inputs, &filter.report, &filter.writer.sink);
	else
		map_source(job.mapper, &filter.reader.source, thread_count(),
		           wire_adapt(filter.stage.wire, LINES_TO_RESULTS, &cutter,
		                      &filter.meter.sink),
		           &stage_tally, &rejects_sink);
	check_headers(job.mapper, inputs, first);
	filter_finish(&filter);
	end_tool(0);
}
