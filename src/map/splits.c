#include "map/splits.h"

#include "counters/write/meter.h"
#include "input/reader.h"
#include "job/tasks.h"
#include "job/variables.h"
#include "map/engine.h"
#include "parallel/pool.h"
#include "sys/limits.h"

#include <inttypes.h>
#include <stdlib.h>

typedef enum {
	SPLIT_WHOLE,   /* a file, which each attempt opens */
	SPLIT_STRETCH, /* a part of a file */
	SPLIT_SPOOLED, /* a copy of a part of a stream */
	SPLIT_LIVE,    /* a part of a stream that only this one attempt is reading */
} SplitKind;

typedef struct {
	SplitKind kind;
	Input *input;
	uint64_t start;
	uint64_t end; /* UINT64_MAX if not known */
	uint64_t lines_before;
	Spool spool;
	/* The stream paused before the copy was whole, so the task has the cutter, and goes on. */
	bool is_growing;
} Split;

typedef struct {
	const Stage *stage;
	MapJob job;
	Inputs inputs;
	size_t next_input;
	Input *input; /* being cut by `cutter`, or NULL */
	Reader cutter;
	uint64_t loans; /* of the cutter, to growing splits */
	Turn returns;
} Planner;

/* Feeds a task's blocks until one of its programs has failed. */
typedef struct {
	Source source;
	Planner *planner;
	Task *task;
	Program *programs[MOST_CHAINED];
	Reader *reader;
} Feeder;

/* Takes the cutter to the split's end. Returns false if it stops early, as the input pauses. */
static bool read_split(Planner *planner, Split *split)
{
	Reader *cutter = &planner->cutter;
	const bool is_copied = split->kind == SPLIT_SPOOLED;
	Block block = {0};
	bool pauses = false;
	while (!pauses && cutter->source.next(&cutter->source, &block)) {
		if (is_copied && split->spool.size == 0)
			split->lines_before = block.before;
		if (is_copied)
			sink_write(&split->spool.sink, block.text);
		pauses = planner->stage->retries == 0 && reader_pauses(cutter, PAUSE_MS);
	}
	buffer_free(&block.store);
	return !pauses;
}

/* The cutter counts the bytes and headers of what it cuts, and tasks count those of whole files. */
static void cut_split(Planner *planner, Split *split)
{
	Reader *cutter = &planner->cutter;
	const uint64_t share_end = planner->input->share_end;
	*split = (Split){SPLIT_STRETCH, planner->input, cutter->offset,
	                 UINT64_MAX,    cutter->lines,  spool_new(task_spool_memory()),
	                 false};
	cutter->pause_at =
		share_end > split->start && share_end - split->start > planner->job.split_size
			? split->start + planner->job.split_size
			: share_end;
	if (!input_is_seekable(planner->input))
		split->kind = job_limit() == 1 && planner->stage->retries == 0 ? SPLIT_LIVE
		                                                               : SPLIT_SPOOLED;
	if (split->kind == SPLIT_LIVE)
		return;
	split->is_growing = !read_split(planner, split);
	planner->loans += split->is_growing;
	if (split->kind == SPLIT_STRETCH)
		split->end = cutter->offset;
}

static bool is_one_split(const Planner *planner, const Input *input)
{
	const bool is_all = input->share_start == 0 && input->share_end == UINT64_MAX;
	return input->is_file &&
	       (!input_is_seekable(input) || (is_all && input->size <= planner->job.split_size));
}

static bool plan_split(Planner *planner, Split *split)
{
	turn_wait(&planner->returns, planner->loans);
	if (planner->input && reader_is_done(&planner->cutter)) {
		reader_close(&planner->cutter);
		planner->input = NULL;
	}
	if (!planner->input) {
		if (planner->next_input == planner->inputs.count)
			return false;
		Input *input = &planner->inputs.items[planner->next_input++];
		if (is_one_split(planner, input)) {
			*split =
				(Split){SPLIT_WHOLE, input, 0, input->size, 0, spool_new(0), false};
			return true;
		}
		planner->input = input;
		reader_open(&planner->cutter, input, planner->stage->tally);
	}
	cut_split(planner, split);
	return true;
}

static bool plan(void *context, Task *task)
{
	Split split;
	if (!plan_split(context, &split))
		return false;
	task->work = memcpy(allocate(1, sizeof split), &split, sizeof split);
	task->name = split.start
	                     ? format_text("%s from byte %" PRIu64, split.input->name, split.start)
	                     : format_text("%s", split.input->name);
	return true;
}

/* Copies all that has come before any is fed, so that a slow program holds up no other task. */
static void grow_split(Planner *planner, Split *split, Reader *reader)
{
	if (reader_pauses(&planner->cutter, 0))
		return;
	split->is_growing = !read_split(planner, split);
	reader->stream.end = split->spool.size;
	reader->is_drained = false;
	if (!split->is_growing)
		turn_pass(&planner->returns);
}

static bool awaits_input(const Feeder *feeder)
{
	Split *split = feeder->task->work;
	if (split->kind == SPLIT_LIVE)
		return reader_pauses(feeder->reader, 0);
	if (split->is_growing)
		grow_split(feeder->planner, split, feeder->reader);
	return split->is_growing && feeder->reader->offset >= split->spool.size;
}

static bool feed(Source *source, Block *block)
{
	const Feeder *feeder = (Feeder *)source;
	const Split *split = feeder->task->work;
	for (;;) {
		for (size_t i = 0; i < COUNT_OF(feeder->programs); i++)
			if (feeder->programs[i] && program_has_failed(feeder->programs[i]))
				return false;
		if (awaits_input(feeder)) {
			(void)task_catch_up(feeder->task);
			programs_attend(feeder->programs, feeder->planner->cutter.stream.fd);
		} else if (feeder->reader->source.next(&feeder->reader->source, block)) {
			return true;
		} else if (!split->is_growing) {
			return false;
		}
	}
}

static void map_split(Planner *planner, Task *task, Feeder *feeder, Sink *out)
{
	const Split *split = task->work;
	Reader reader;
	if (split->kind == SPLIT_WHOLE)
		reader_open(&reader, split->input, task->reporter.tally);
	else if (split->kind == SPLIT_STRETCH)
		reader_reopen(&reader, stream_open(split->input, split->start, split->end),
		              split->input, split->lines_before, NULL);
	else if (split->kind == SPLIT_SPOOLED)
		reader_reopen(&reader, stream_of_spool(&split->spool, 0, split->spool.size),
		              split->input, split->lines_before, NULL);
	feeder->reader = split->kind == SPLIT_LIVE ? &planner->cutter : &reader;
	Stage stage = *planner->stage;
	stage.tally = task->reporter.tally;
	stage.bad = task_bad_policy(task);
	map_source(&stage, &planner->job.plan, &feeder->source, 1, out);
	if (split->kind != SPLIT_LIVE)
		reader_close(&reader);
}

/* Records go from the mapper through -e, if any, the meter, and -x, if any. */
static char *attempt(void *context, Task *task)
{
	Planner *planner = context;
	const Split *split = task->work;
	const Stage *stage = planner->stage;
	const char *command = planner->job.command;
	Program program, pipeline;
	Feeder feeder = {{.next = feed},
	                 planner,
	                 task,
	                 {command ? &program : NULL, stage->pipeline ? &pipeline : NULL},
	                 NULL};
	set_split_variables(&task->variables, split->input->path, split->start,
	                    split->end == UINT64_MAX ? UINT64_MAX : split->end - split->start);
	if (stage->pipeline)
		task_start_pipeline(task, &pipeline, &task->out, planner->job.header);
	Meter meter = meter_new(stage->pipeline ? &pipeline.sink : &task->out, task->reporter.tally,
	                        stage->traces);
	WireAdaptor cutter = {0};
	Sink *out = wire_adapt(stage->wire, LINES_TO_RESULTS, &cutter, &meter.sink);
	if (command)
		program_start(&program, stage, command, false, &task->variables, out,
		              task->reporter);
	map_split(planner, task, &feeder, command ? &program.sink : out);
	char *failure = command ? program_finish(&program) : NULL;
	char *later_failure = stage->pipeline ? program_finish(&pipeline) : NULL;
	buffer_free(&cutter.lines);
	if (!failure)
		return later_failure;
	free(later_failure);
	return failure;
}

static void release(void *context, Task *task)
{
	(void)context;
	Split *split = task->work;
	spool_clear(&split->spool);
	free(split);
}

void map_in_tasks(const Stage *stage, MapJob job, Inputs inputs, Report *report, Sink *out)
{
	Planner planner = {.stage = stage, .job = job, .inputs = inputs, .returns = TURN_INIT};
	task_pool_run(&(TaskPool){.role = ROLE_MAP,
	                          .stage = stage,
	                          .report = report,
	                          .out = out,
	                          .context = &planner,
	                          .plan = plan,
	                          .attempt = attempt,
	                          .release = release});
}
