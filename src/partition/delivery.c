#include "partition/delivery.h"

#include "base/message.h"
#include "base/scan.h"
#include "job/tasks.h"
#include "parallel/pool.h"
#include "partition/naming.h"
#include "sys/io.h"
#include "sys/limits.h"

#include <stdlib.h>
#include <unistd.h>

/* Each holds a descriptor. */
enum { MOST_COPIERS = 8 };

typedef struct {
	size_t part;
	Span key;
	char *name;
} Parcel;

typedef struct {
	Delivery delivery;
	Parcel *parcels; /* in task order */
} Round;

typedef struct {
	Sink sink;
	int fd;
	char *shown;
} PartFile;

/* Passes lines on, and counts them. */
typedef struct {
	Sink sink;
	Sink *next;
	const Program *reader; /* gets no more once it has failed; may be NULL */
	uint64_t records;
} Gauge;

static void write_file(Sink *sink, Span bytes)
{
	const PartFile *file = (PartFile *)sink;
	write_all(file->fd, bytes, file->shown);
	file_bytes_written += bytes.size;
}

static PartFile open_emptied(const Directory *directory, const char *name)
{
	const PartFile file = {{write_file},
	                       directory_open(directory, name, false),
	                       format_text("%s/%s", directory->name, name)};
	if (lseek(file.fd, 0, SEEK_END) != 0 && ftruncate(file.fd, 0) != 0)
		fail_system("%s: cannot empty", file.shown);
	return file;
}

static void close_part(PartFile *file)
{
	close_file(file->fd, file->shown);
	free(file->shown);
}

static void write_gauged(Sink *sink, Span lines)
{
	Gauge *gauge = (Gauge *)sink;
	if (gauge->reader && program_has_failed(gauge->reader))
		return;
	gauge->records += count_byte(lines, '\n');
	sink_write(gauge->next, lines);
}

static char *run_pipeline(const Delivery *delivery, Task *task, Sink *out)
{
	const Parcel *parcel = task->work;
	if (delivery->keys) {
		char *key = copy_text(parcel->key);
		variables_set(&task->variables, "MR_KEY", key);
		free(key);
	}
	char *width = delivery->key_width ? format_text("%zu", delivery->key_width) : NULL;
	variables_set(&task->variables, "MR_PART_KEY", width);
	free(width);
	Program pipeline;
	Gauge input = {{write_gauged}, &pipeline.sink, &pipeline, 0};
	Gauge output = {{write_gauged}, out, NULL, 0};
	task_start_pipeline(task, &pipeline, &output.sink);
	part_store_replay(delivery->store, parcel->part, &input.sink);
	char *failure = program_finish(&pipeline);
	/* Notes, because the stage would add measures to its own. */
	tally_note_number(task->reporter.tally, "in",
	                  part_store_records(delivery->store, parcel->part));
	tally_note_number(task->reporter.tally, "out", output.records);
	return failure;
}

static char *attempt(void *context, Task *task)
{
	const Delivery *delivery = &((Round *)context)->delivery;
	if (!delivery->directory)
		return run_pipeline(delivery, task, &task->out);
	PartFile file = open_emptied(delivery->directory, task->name);
	char *failure = run_pipeline(delivery, task, &file.sink);
	close_part(&file);
	return failure;
}

static bool plan(void *context, Task *task)
{
	Round *round = context;
	if (task->number == round->delivery.part_count)
		return false;
	task->work = &round->parcels[task->number];
	task->name = format_text("%s", round->parcels[task->number].name);
	return true;
}

static void release(void *context, Task *task)
{
	(void)context;
	(void)task;
}

static void copy_part(void *context, size_t worker, size_t number)
{
	(void)worker;
	const Round *round = context;
	PartFile file = open_emptied(round->delivery.directory, round->parcels[number].name);
	part_store_replay(round->delivery.store, round->parcels[number].part, &file.sink);
	close_part(&file);
}

static int by_key(const void *a, const void *b)
{
	return span_compare(((const Parcel *)a)->key, ((const Parcel *)b)->key);
}

/* Files are made here, in order, so that a clash of names always ends the same way. */
static Parcel *make_parcels(const Delivery *delivery)
{
	const size_t count = delivery->part_count;
	Parcel *parcels = allocate(count + 1, sizeof *parcels);
	for (size_t part = 0; part < count; part++)
		parcels[part] =
			(Parcel){part, delivery->keys ? delivery->keys->names[part] : span_of(""),
		                 part_name(delivery->keys, part)};
	if (delivery->keys)
		qsort(parcels, count, sizeof *parcels, by_key);
	for (size_t i = 0; delivery->directory && i < count; i++) {
		char *wanted = parcels[i].name;
		parcels[i].name = directory_claim(delivery->directory, wanted);
		free(wanted);
		if (delivery->keys)
			directory_list(delivery->directory, parcels[i].name);
	}
	return parcels;
}

void deliver_parts(Delivery delivery)
{
	Round round = {delivery, make_parcels(&delivery)};
	if (delivery.stage->pipeline)
		pool_run(&(Pool){.role = ROLE_REDUCE,
		                 .count = delivery.part_count,
		                 .stage = delivery.stage,
		                 .report = delivery.report,
		                 .out = delivery.out,
		                 .context = &round,
		                 .plan = plan,
		                 .attempt = attempt,
		                 .release = release});
	else if (delivery.part_count > 0)
		run_jobs(delivery.part_count, min_size(thread_count(), MOST_COPIERS), copy_part,
		         &round);
	for (size_t i = 0; i < delivery.part_count; i++)
		free(round.parcels[i].name);
	free(round.parcels);
}
