#include "partition/partition.h"

#include "job/tasks.h"
#include "parallel/pool.h"
#include "partition/assign.h"
#include "sys/limits.h"
#include "sys/spool.h"

#include <stdlib.h>

enum { MOST_WRITE_BUFFER = 256 * KIB, MOST_COPIERS = 8 /* each holds a descriptor */ };

typedef struct {
	uint64_t offset;
	uint64_t size; /* of its lines; 0 if there is no such extent */
} Extent;

typedef struct {
	Buffer pending;
	uint64_t records;
	Extent last;
} Part;

/*
 * When memory is full, each part's lines go to the spool as one extent. An extent starts with the
 * place of the part's previous one, so memory does not grow with the input.
 */
typedef struct {
	Parts interface;
	Turn turn;
	Spool spool;
	Part *parts;
	uint32_t *filled; /* the parts that have pending lines */
	size_t filled_count;
	size_t held;
	size_t limit;
} PartStore;

static void spill(PartStore *store)
{
	for (size_t i = 0; i < store->filled_count; i++) {
		Part *part = &store->parts[store->filled[i]];
		const Extent extent = {store->spool.size, part->pending.size};
		sink_write(&store->spool.sink, (Span){(const char *)&part->last, sizeof(Extent)});
		sink_write(&store->spool.sink, buffer_span(&part->pending));
		part->last = extent;
		buffer_free(&part->pending);
	}
	store->filled_count = 0;
	store->held = 0;
}

static void make_room(PartStore *store, uint32_t number, size_t room)
{
	Buffer *pending = &store->parts[number].pending;
	/* A buffer grows by no more than this. */
	if (store->held + pending->capacity + room > store->limit)
		spill(store);
	if (pending->size == 0)
		store->filled[store->filled_count++] = number;
	store->held -= pending->size ? pending->capacity + PADDING : 0;
	buffer_grow(pending, room);
	store->held += pending->capacity + PADDING;
}

static void store_add(Parts *self, size_t worker, const Block *block, const Grid *grid,
                      const uint32_t *parts)
{
	(void)worker;
	PartStore *store = (PartStore *)self;
	turn_wait(&store->turn, block->number);
	for (size_t row = 0; row < grid->rows; row++) {
		Part *part = &store->parts[parts[row]];
		Span line = grid_line(grid, row);
		line.size++;
		if (UNLIKELY(part->pending.capacity - part->pending.size <= line.size))
			make_room(store, parts[row], line.size);
		buffer_add_padded(&part->pending, line);
		part->records++;
	}
	turn_pass(&store->turn);
}

/* `lines` carries over what is too little to be worth a write, or no whole line. */
static void store_replay(const PartStore *store, size_t part, Sink *sink)
{
	Extent *extents = NULL;
	size_t count = 0, capacity = 0;
	for (Extent extent = store->parts[part].last; extent.size > 0;) {
		extents = grow(extents, &capacity, count + 1, sizeof *extents);
		extents[count++] = extent;
		spool_read(&store->spool, (char *)&extent, sizeof extent, extent.offset);
	}
	Buffer lines = {0};
	while (count-- > 0)
		spool_replay_range(&store->spool, extents[count].offset + sizeof(Extent),
		                   extents[count].size, &lines, sink);
	sink_write(sink, buffer_span(&lines));
	sink_write(sink, buffer_span(&store->parts[part].pending));
	buffer_free(&lines);
	free(extents);
}

static PartStore store_new(size_t part_count, size_t memory)
{
	const size_t write_buffer = min_size(memory / 8, MOST_WRITE_BUFFER);
	return (PartStore){.interface = {store_add},
	                   .turn = TURN_INIT,
	                   .spool = spool_new(write_buffer),
	                   .parts = allocate(part_count, sizeof(Part)),
	                   .filled = allocate(part_count, sizeof(uint32_t)),
	                   .limit = memory - write_buffer};
}

typedef struct {
	size_t number;
	Span key;
	char *name;
} PartTask;

typedef struct {
	const PartitionJob *job;
	PartStore store;
	const Names *keys; /* or NULL */
	size_t count;
	PartTask *parts; /* in task order */
} Deliverer;

/* Passes lines on, and counts them. */
typedef struct {
	Sink sink;
	Sink *next;
	const Program *reader; /* gets no more once it has failed; may be NULL */
	uint64_t records;
} CountingSink;

static void write_counted(Sink *sink, Span lines)
{
	CountingSink *counting = (CountingSink *)sink;
	if (counting->reader && program_has_failed(counting->reader))
		return;
	counting->records += count_byte(lines, '\n');
	sink_write(counting->next, lines);
}

static char *run_pipeline(const Deliverer *self, Task *task, Sink *out)
{
	const PartTask *part = task->work;
	if (self->keys) {
		char *key = copy_text(part->key);
		variables_set(&task->variables, "MR_KEY", key);
		free(key);
	}
	const size_t key_width = self->count > 1 ? self->job->key_width : 0;
	char *width = key_width ? format_text("%zu", key_width) : NULL;
	variables_set(&task->variables, "MR_PART_KEY", width);
	free(width);
	Program pipeline;
	CountingSink input = {{write_counted}, &pipeline.sink, &pipeline, 0};
	CountingSink output = {{write_counted}, out, NULL, 0};
	task_start_pipeline(task, &pipeline, &output.sink, self->job->header);
	store_replay(&self->store, part->number, &input.sink);
	char *failure = program_finish(&pipeline);
	/* Notes, because the stage would add measures to its own. */
	tally_note_number(task->reporter.tally, "in", self->store.parts[part->number].records);
	tally_note_number(task->reporter.tally, "out", output.records - (task->header.size > 0));
	return failure;
}

/* A part keeps its header, which the pool must still see. */
typedef struct {
	Sink sink;
	Task *task;
	PartFile file;
} TaskFile;

static void write_task_file(Sink *sink, Span lines)
{
	TaskFile *own = (TaskFile *)sink;
	(void)task_take_header(own->task, lines);
	sink_write(&own->file.sink, lines);
}

static char *attempt(void *context, Task *task)
{
	const Deliverer *self = context;
	if (!self->job->directory)
		return run_pipeline(self, task, &task->out);
	TaskFile own = {
		{write_task_file}, task, part_open(self->job->directory, task->name, PART_EMPTY)};
	char *failure = run_pipeline(self, task, &own.sink);
	part_close(&own.file);
	return failure;
}

static bool plan(void *context, Task *task)
{
	Deliverer *self = context;
	if (task->number == self->count)
		return false;
	task->work = &self->parts[task->number];
	task->name = format_text("%s", self->parts[task->number].name);
	return true;
}

static void copy_part(void *context, size_t worker, size_t number)
{
	(void)worker;
	const Deliverer *self = context;
	PartFile file = part_open(self->job->directory, self->parts[number].name, PART_EMPTY);
	sink_write(&file.sink, self->job->header);
	store_replay(&self->store, self->parts[number].number, &file.sink);
	part_close(&file);
}

static int by_key(const void *a, const void *b)
{
	return span_compare(((const PartTask *)a)->key, ((const PartTask *)b)->key);
}

/* Files are made here, in order, so that a clash of names always ends the same way. */
static PartTask *list_parts(const Deliverer *self)
{
	const size_t count = self->count;
	PartTask *parts = allocate(count + 1, sizeof *parts);
	for (size_t part = 0; part < count; part++)
		parts[part] = (PartTask){part, self->keys ? self->keys->names[part] : span_of(""),
		                         part_name(self->keys, part)};
	if (self->keys)
		qsort(parts, count, sizeof *parts, by_key);
	for (size_t i = 0; self->job->directory && i < count; i++)
		directory_claim(self->job->directory, &parts[i].name, self->keys != NULL);
	return parts;
}

/* Keeps the parts until the input ends, and then gives each to its task or its file. */
static void store_and_deliver(const PartitionJob *job, Source *source)
{
	Deliverer self = {.job = job,
	                  .store = store_new(job->partitioner->part_count, memory_budget() / 4),
	                  .keys = job->partitioner->keys};
	self.count =
		assign_parts(job->stage, job->partitioner, source, &self.store.interface, NULL);
	self.parts = list_parts(&self);
	if (job->stage->pipeline)
		task_pool_run(&(TaskPool){.role = ROLE_REDUCE,
		                          .count = self.count,
		                          .stage = job->stage,
		                          .report = job->report,
		                          .out = job->out,
		                          .writes_elsewhere = job->directory != NULL,
		                          .context = &self,
		                          .plan = plan,
		                          .attempt = attempt});
	else if (self.count > 0)
		run_jobs(self.count, min_size(thread_count(), MOST_COPIERS), copy_part, &self);
	for (size_t i = 0; i < self.count; i++) {
		free(self.parts[i].name);
		buffer_free(&self.store.parts[i].pending);
	}
	spool_clear(&self.store.spool);
	free(self.store.parts);
	free(self.store.filled);
	free(self.parts);
}

void partition(const PartitionJob *job, Source *source)
{
	const Stage *stage = job->stage;
	Partitioner *partitioner = job->partitioner;
	if (partitioner->sample)
		source = partitioner->sample(partitioner, source);
	if (!partitioner->removes_tags && (job->directory || stage->pipeline))
		tally_note(stage->tally, "passes", span_of(stage->pipeline ? "tasks" : "output"));
	if (partitioner->keys || stage->pipeline)
		store_and_deliver(job, source);
	else if (job->directory)
		partition_to_files(stage, partitioner, source, job->directory, job->header);
	else
		assign_parts(stage, partitioner, source, NULL, job->out);
}
