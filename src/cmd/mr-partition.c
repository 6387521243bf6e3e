#include "base/ending.h"
#include "base/message.h"
#include "job/tasks.h"
#include "partition/choice.h"
#include "partition/delivery.h"
#include "partition/engine.h"
#include "partition/keyed.h"
#include "partition/tagged.h"
#include "sys/limits.h"
#include "tool/tool.h"

enum { FORCE = LONG_ONLY, TAGGED, BY_KEY };

static Filter filter;
static size_t part_count;
static const char *directory_path;
static bool force, is_tagged, is_by_key;
static Names keys;
static Partitioner *partitioner;
static Source *source = &filter.reader.source;

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	switch (id) {
	case 'd':
		directory_path = argument;
		break;
	case TAGGED:
		is_tagged = true;
		break;
	case BY_KEY:
		is_by_key = true;
		break;
	default:
		force = true;
	}
}

static const OptionSet own_options = {
	(const Option[]){
		{TAGGED, "tagged", NULL, "the first field is the part's number; remove it"},
		{BY_KEY, "by-key", NULL, "make a part for each key, named after it"},
		{'d', "directory", "DIR", "write a file for each part in DIR"},
		{FORCE, "force", NULL, "replace an earlier output in DIR"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-partition -p N [options] [FILE...]\n"
		 "       mr-partition --by-key -d DIR [options] [FILE...]\n"
		 "Shares records out by key. Without -d or -x, prints PART<tab>record.\n",
	.sets = (const BoundOptions[]){{&choice_options, NULL},
                                       {&own_options, NULL},
                                       {&task_options, &filter.stage},
                                       {&common_options, &filter},
                                       {0}},
};

static void check_usage(void)
{
	part_count = choice_check(is_by_key ? "--by-key" : is_tagged ? "--tagged" : NULL);
	if (is_by_key && (is_tagged || part_count > 0))
		fail_usage("--by-key and %s do not go together", is_tagged ? "--tagged" : "-p");
	if (is_by_key && !directory_path && !filter.stage.pipeline)
		fail_usage("--by-key needs -d DIR or -x PIPELINE");
	if (is_tagged && part_count == 0)
		fail_usage("missing the number of parts; give -p N");
	if (filter.stage.retries > 0 && !filter.stage.pipeline)
		fail_usage("--retries reruns a pipeline, so it needs -x PIPELINE");
	if (directory_path && filter.output_path)
		fail_usage("-d and -o do not go together");
	if (force && !directory_path)
		fail_usage("--force replaces a directory, so it needs -d DIR");
}

static void partition(PartOutputs outputs)
{
	if (is_by_key)
		partitioner = keyed_partitioner(&keys, settings.key_fields,
		                                filter.stage.pipeline != NULL);
	else
		partitioner =
			is_tagged ? tagged_partitioner(part_count) : choice_partitioner(&source);
	outputs.removes_tags = is_tagged;
	partition_source(partitioner, source, thread_count(), outputs, &stage_tally);
}

static void trace_emitted(Sink *sink, Span lines)
{
	(void)sink;
	trace_lines("emit", lines);
}

static Sink *tracer(void)
{
	static Sink sink = {trace_emitted};
	return settings.trace ? &sink : NULL;
}

static void write_files(const Directory *directory)
{
	PartFiles *files = part_files_new(directory, part_count, thread_count(), &stage_tally);
	partition((PartOutputs){.labelled = tracer(), .files = files});
	part_files_close(files);
}

/* Before these, nothing can have moved the fields of a part's key to the front. */
static bool starts_with_sort_or_reduce(const char *pipeline)
{
	const Span text = span_trim(span_of(pipeline));
	return span_starts_with(text, span_of("mr-sort")) ||
	       span_starts_with(text, span_of("mr-reduce"));
}

/* How many key fields a reducer needs for none of its keys to be in two parts; 0 if not known. */
static size_t key_width(size_t parts)
{
	if (parts < 2 || is_tagged || filter.hadoop.is_on || !filter.stage.pipeline)
		return 0;
	/* Such parts have a meaning, so a total for each, or a file of its own, is no mistake. */
	if ((is_by_key || choice_has_rules()) && (directory_path || settings.key_fields == 1))
		return 0;
	if (choice_skips_first_field() && !starts_with_sort_or_reduce(filter.stage.pipeline))
		return 0;
	return choice_key_width();
}

static void store_and_deliver(Directory *directory)
{
	const Names *part_keys = is_by_key ? &keys : NULL;
	PartStore *store = part_store_new(is_by_key ? MOST_PARTS : part_count, settings.memory / 4,
	                                  &stage_tally);
	partition((PartOutputs){.labelled = tracer(), .store = store, .keys = part_keys});
	const size_t parts = is_by_key ? keys.count : part_count;
	deliver_parts((Delivery){.store = store,
	                         .part_count = parts,
	                         .key_width = key_width(parts),
	                         .keys = part_keys,
	                         .directory = directory,
	                         .out = &filter.writer.sink,
	                         .stage = &filter.stage,
	                         .report = &filter.report});
	part_store_free(store);
}

int main(int argc, char **argv)
{
	static Directory directory;
	choice_begin();
	const Operands operands = filter_parse(&filter, "mr-partition", &syntax, argc, argv);
	check_usage();
	filter.report.runs_tasks = filter.report.runs_stages = filter.stage.pipeline != NULL;
	filter_begin(&filter, ROLE_PARTITION, NULL, filter_inputs(&filter, operands));
	if (!is_tagged && (directory_path || filter.stage.pipeline))
		tally_note(&stage_tally, "passes",
		           span_of(filter.stage.pipeline ? "tasks" : "output"));
	if (directory_path) {
		directory_begin(&directory, directory_path, force);
		filter.output_directory = directory.temp->path;
	}
	if (is_by_key || filter.stage.pipeline)
		store_and_deliver(directory_path ? &directory : NULL);
	else if (directory_path)
		write_files(&directory);
	else
		partition((PartOutputs){.labelled = &filter.meter.sink});
	filter_finish(&filter);
	if (directory_path)
		directory_publish(&directory);
	end_tool(0);
}
