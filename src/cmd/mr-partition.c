#include "base/ending.h"
#include "base/message.h"
#include "base/settings.h"
#include "partition/choice.h"
#include "partition/engine.h"
#include "tool/tool.h"

enum { FORCE = LONG_ONLY };

static size_t part_count;
static const char *directory_path;
static bool force;
static Partitioner *partitioner;
static Source *source = &stage.reader.source;

static void take_option(int id, const char *argument)
{
	switch (id) {
	case 'd':
		directory_path = argument;
		break;
	default:
		force = true;
	}
}

static const OptionSet own_options = {
	(const Option[]){
		{'d', "directory", "DIR", "write a file for each part in DIR"},
		{FORCE, "force", NULL, "replace an earlier output in DIR"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-partition -p N [options] [FILE...]\n"
		 "Shares records out by key. Without -d, prints PART<tab>record.\n",
	.sets = (const OptionSet *const[]){&choice_options, &own_options, &common_options, NULL},
};

static void check_usage(void)
{
	part_count = choice_check(NULL);
	if (directory_path && stage.output_path)
		fail_usage("-d and -o do not go together");
	if (force && !directory_path)
		fail_usage("--force replaces a directory, so it needs -d DIR");
}

static void partition(PartOutputs outputs)
{
	partitioner = choice_partitioner(&source);
	partition_source(partitioner, source, thread_count(), outputs, &stage_tally);
}

static void trace_emitted(Sink *sink, Span lines)
{
	(void)sink;
	trace_lines("emit", lines);
}

static void write_directory(void)
{
	static Directory directory;
	Sink tracer = {trace_emitted};
	directory_begin(&directory, directory_path, force);
	PartFiles *files = part_files_new(&directory, part_count, thread_count(), &stage_tally);
	partition((PartOutputs){.labelled = settings.trace ? &tracer : NULL, .files = files});
	part_files_close(files);
	stage_finish();
	directory_publish(&directory);
}

int main(int argc, char **argv)
{
	choice_begin();
	const Operands operands = stage_parse("mr-partition", &syntax, argc, argv);
	check_usage();
	stage_begin(ROLE_PARTITION, NULL, inputs_named(operands));
	if (directory_path) {
		write_directory();
	} else {
		partition((PartOutputs){.labelled = &stage.meter.sink});
		stage_finish();
	}
	end_tool(0);
}
