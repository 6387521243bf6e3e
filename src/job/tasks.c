#include "job/tasks.h"

#include "base/message.h"
#include "counters/write/ends.h"
#include "job/variables.h"
#include "parallel/pool.h"
#include "sys/limits.h"
#include "sys/temp.h"

#include <stdlib.h>

enum {
	MOST_RETRIES = 100,
	/* Each job may be this many tasks ahead of the one being written, so a slow one stalls
	   nobody. */
	LEAD_PER_JOB = 3,
};

struct TaskQueue {
	pthread_mutex_t planning; /* over the next two */
	size_t planned;
	bool is_planned;

	Turn writing;            /* serves the number of the task whose output comes next */
	pthread_mutex_t parking; /* over `parked`, and passing the turn */
	Task **parked;           /* finished tasks, by number modulo `lead` */
	size_t lead;

	Buffer header; /* of task 0; used by the task whose turn it is */
};

static void take_option(void *target, int id, const char *argument)
{
	Stage *stage = target;
	if (id == 'x')
		stage->pipeline = argument;
	else
		stage->retries = parse_count(argument, 0, MOST_RETRIES, "--retries");
}

const OptionSet task_options = {
	(const Option[]){
		{'x', "then", "PIPELINE", "send each task's records through a shell pipeline"},
		{LONG_ONLY, "retries", "N", "rerun a task that fails, up to N times"},
		{0},
	},
	take_option};

/* A quarter of the memory is for spools: each task's output and rejects, and each job's input. */
size_t task_spool_memory(void)
{
	return memory_budget() / 4 / job_limit() / (2 * LEAD_PER_JOB + 1);
}

/* Half of the memory is for the commands of all pipelines, which are counted by their bars. */
static size_t memory_per_command(const Stage *stage)
{
	return memory_budget() / 2 / job_limit() / (1 + count_byte(span_of(stage->pipeline), '|'));
}

/* Tasks that run at once divide the cores. */
static void share_cores(Task *task)
{
	const size_t count = task->pool->count;
	const size_t at_once = count > 0 ? min_size(count, job_limit()) : job_limit();
	char *cores = format_text("%zu", (core_share() + at_once - 1) / at_once);
	variables_set(&task->variables, "MR_CORES", cores);
	free(cores);
}

void task_start_pipeline(Task *task, Program *program, Sink *out, Span header)
{
	const Stage *stage = task->pool->stage;
	/* With no file that they can share, the tools inside report on stderr. */
	char *counters = counter_file() && counter_file()->is_regular
	                         ? resolve_path(counter_file()->path)
	                         : NULL;
	char *memory = format_text("%zub", memory_per_command(stage));
	variables_set(&task->variables, "MR_COUNTERS", counters);
	variables_set(&task->variables, "MR_ATTEMPT", counters ? task->report.id : NULL);
	variables_set(&task->variables, "MR_MEMORY", memory);
	variables_set(&task->variables, "TMPDIR", temp_dir());
	share_cores(task);
	program_start(program, stage, stage->pipeline, true, &task->variables, out, task->reporter);
	if (counters)
		note_task_ends(task->reporter.tally, program->fds[0], program->fds[1]);
	free(counters);
	free(memory);
	sink_write(&program->sink, header);
}

BadPolicy task_bad_policy(const Task *task)
{
	BadPolicy policy = task->pool->stage->bad;
	policy.rejects = task->reporter.rejects;
	policy.turn = &task->pool->state->writing;
	policy.ticket = task->number;
	return policy;
}

Span task_take_header(Task *task, Span lines)
{
	if (task->pool->stage->has_names && task->header.size == 0 && lines.size > 0) {
		buffer_add(&task->header, span_cut(&lines, '\n'));
		buffer_add_byte(&task->header, '\n');
	}
	return lines;
}

static const char *shown_header(const Buffer *header)
{
	return header->size > 0
	               ? format_text("'%s'", excerpt((Span){header->data, header->size - 1}))
	               : "nothing";
}

/* In the task's turn, once it has printed a line or has ended. */
static void settle_header(Task *task)
{
	Buffer *model = &task->pool->state->header;
	if (!task->pool->stage->has_names || task->is_header_settled)
		return;
	task->is_header_settled = true;
	if (task->number == 0)
		buffer_set(model, buffer_span(&task->header));
	if (task->number == 0 && !task->pool->writes_elsewhere)
		sink_write(task->pool->out, buffer_span(model));
	if (!span_equal(buffer_span(&task->header), buffer_span(model)))
		fail_data(
			"task %zu (%s) printed %s first, and task 0 printed %s; under -N each task "
			"must print the same header, so give -N to the tools in -x",
			task->number, task->name, shown_header(&task->header), shown_header(model));
}

static void flush_output(Task *task)
{
	if (task->header.size > 0)
		settle_header(task);
	spool_replay(&task->output, task->pool->out);
	spool_clear(&task->output);
}

bool task_catch_up(Task *task)
{
	const bool is_next = task->pool->stage->retries == 0 &&
	                     task->pool->state->writing.serving == task->number;
	if (is_next)
		flush_output(task);
	return is_next;
}

static void write_output(Sink *sink, Span lines)
{
	Task *task = (Task *)sink;
	lines = task_take_header(task, lines);
	sink_write(task_catch_up(task) ? task->pool->out : &task->output.sink, lines);
}

static char *attempt_once(TaskPool *pool, Task *task, size_t attempt)
{
	Tally tally = {0};
	tally_note_number(&tally, "task", task->number);
	task->reporter = (Reporter){&tally, &task->rejects.sink};
	task->report = (Report){.kind = KIND_TASK,
	                        .name = task->name,
	                        .tally = &tally,
	                        .role = pool->role,
	                        .is_launch = !environment("MR_MK_TASK"),
	                        .parent = pool->report->id};
	set_task_variables(&task->variables, pool->role, task->number, attempt, pool->count);
	report_open(&task->report);
	char *failure = pool->attempt(pool->context, task);
	if (failure)
		tally_note(&tally, "status", span_of(failure));
	/* Inside a task of mr.mk, which is counted itself, only what failed is a further launch. */
	lock_exit();
	task->report.is_launch = task->report.is_launch || failure;
	unlock_exit();
	report_close(&task->report, failure ? STATE_FAILED : STATE_OK);
	if (!failure)
		tally_merge(pool->stage->tally, &tally);
	tally_free(&tally);
	variables_free(&task->variables);
	return failure;
}

static void run_task(TaskPool *pool, Task *task)
{
	const char *kind = pool->role == ROLE_MAP ? "map" : "reduce";
	char *failure;
	for (size_t attempt = 0; (failure = attempt_once(pool, task, attempt)); attempt++) {
		if (attempt == pool->stage->retries)
			fail_data("%s task %zu (%s): %s", kind, task->number, task->name, failure);
		warn("%s task %zu (%s): %s; trying again", kind, task->number, task->name, failure);
		free(failure);
		task->header.size = 0;
		spool_clear(&task->output);
		spool_clear(&task->rejects);
	}
	if (pool->release)
		pool->release(pool->context, task);
}

/* Parks the task, then writes every finished one whose turn has come. */
static void hand_in(struct TaskQueue *state, Task *task)
{
	pthread_mutex_lock(&state->parking);
	state->parked[task->number % state->lead] = task;
	while ((task = state->parked[state->writing.serving % state->lead])) {
		state->parked[task->number % state->lead] = NULL;
		pthread_mutex_unlock(&state->parking);
		settle_header(task);
		flush_output(task);
		spool_replay(&task->rejects, task->pool->stage->bad.rejects);
		spool_clear(&task->rejects);
		buffer_free(&task->header);
		free(task->name);
		free(task);
		pthread_mutex_lock(&state->parking);
		turn_pass(&state->writing);
	}
	pthread_mutex_unlock(&state->parking);
}

static Task *next_task(TaskPool *pool)
{
	struct TaskQueue *state = pool->state;
	Task *task = allocate(1, sizeof *task);
	pthread_mutex_lock(&state->planning);
	*task = (Task){.out = {write_output},
	               .number = state->planned++,
	               .pool = pool,
	               .output = spool_new(task_spool_memory()),
	               .rejects = spool_new(task_spool_memory())};
	if (!state->is_planned && task->number >= state->lead)
		turn_wait(&state->writing, task->number - state->lead + 1);
	state->is_planned = state->is_planned || !pool->plan(pool->context, task);
	if (state->is_planned) {
		free(task);
		task = NULL;
	}
	pthread_mutex_unlock(&state->planning);
	return task;
}

static void run_tasks(void *context, size_t worker, size_t job)
{
	(void)worker;
	(void)job;
	TaskPool *pool = context;
	for (Task *task; (task = next_task(pool));) {
		run_task(pool, task);
		hand_in(pool->state, task);
	}
}

void task_pool_run(TaskPool *pool)
{
	const size_t jobs = job_limit(), lead = LEAD_PER_JOB * jobs;
	struct TaskQueue state = {.planning = PTHREAD_MUTEX_INITIALIZER,
	                          .writing = TURN_INIT,
	                          .parking = PTHREAD_MUTEX_INITIALIZER,
	                          .parked = allocate(lead, sizeof(Task *)),
	                          .lead = lead};
	pool->state = &state;
	run_jobs(jobs, jobs, run_tasks, pool);
	pool->state = NULL;
	buffer_free(&state.header);
	free(state.parked);
}
