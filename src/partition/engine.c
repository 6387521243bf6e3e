#include "partition/engine.h"

#include "base/memory.h"
#include "parallel/lane.h"
#include "partition/skew.h"
#include "partition/tagged.h"

#include <stdlib.h>

typedef struct {
	Grid grid;
	uint32_t *parts; /* of each row */
	size_t part_capacity;
	Buffer untagged;
	Lane lane;
	char apart[CACHE_GAP];
} Worker;

/* A part's number and a tab, ready to be copied as one word. */
typedef struct {
	char text[7];
	uint8_t size;
} Label;

typedef struct {
	Partitioner *partitioner;
	PartOutputs outputs;
	Tally *tally;
	Worker *workers;
	Label *labels;
	uint64_t *records; /* labelled so far, in each part */
	Turn turn;
} Partitioning;

static Label *make_labels(size_t count)
{
	Label *labels = allocate(count, sizeof *labels);
	Buffer text = {0};
	for (size_t part = 0; part < count; part++) {
		text.size = 0;
		buffer_add_count(&text, part);
		buffer_add_byte(&text, '\t');
		memcpy(labels[part].text, text.data, text.size);
		labels[part].size = (uint8_t)text.size;
	}
	buffer_free(&text);
	return labels;
}

static void write_labelled(Partitioning *job, Worker *worker, const Block *block)
{
	const Grid grid = worker->grid;
	const uint32_t *const parts = worker->parts;
	const Label *const labels = job->labels;
	char *to = buffer_room(&worker->lane.buffer, block->text.size + grid.rows * sizeof(Label));
	for (size_t row = 0; row < grid.rows; row++) {
		const Label *label = &labels[parts[row]];
		const Span line = grid_line(&grid, row);
		memcpy(to, label, sizeof *label);
		to = copy_padded(to + label->size, (Span){line.data, line.size + 1});
	}
	buffer_end_at(&worker->lane.buffer, to);
	worker->lane.ticket = block->number;
	lane_flush(&worker->lane);
	for (size_t row = 0; row < grid.rows; row++)
		job->records[parts[row]]++;
	lane_finish(&worker->lane);
}

static void partition_block(void *context, size_t index, const Block *block)
{
	Partitioning *job = context;
	Worker *worker = &job->workers[index];
	grid_index(&worker->grid, block->text, '\t');
	worker->parts = grow(worker->parts, &worker->part_capacity, block->lines, sizeof(uint32_t));
	job->partitioner->assign(job->partitioner, index, block, &worker->grid, worker->parts);
	job->tally->measures[RECORDS_IN] += block->lines;
	Block untagged = {.lines = block->lines, .number = block->number};
	if (job->outputs.removes_tags) {
		remove_tags(&worker->untagged, &worker->grid);
		untagged.text = buffer_span(&worker->untagged);
		grid_index(&worker->grid, untagged.text, '\t');
		block = &untagged;
	}
	if (job->outputs.store)
		part_store_add(job->outputs.store, block, &worker->grid, worker->parts);
	if (job->outputs.labelled)
		write_labelled(job, worker, block);
	if (job->outputs.files)
		part_files_add(job->outputs.files, index, block, &worker->grid, worker->parts);
}

static void free_workers(Worker *workers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		grid_free(&workers[i].grid);
		free(workers[i].parts);
		buffer_free(&workers[i].untagged);
		buffer_free(&workers[i].lane.buffer);
	}
	free(workers);
}

void partition_source(Partitioner *partitioner, Source *source, size_t threads, PartOutputs outputs,
                      Tally *tally)
{
	const size_t count = partitioner->part_count;
	Partitioning job = {
		.partitioner = partitioner,
		.outputs = outputs,
		.tally = tally,
		.workers = allocate(threads, sizeof(Worker)),
		.labels = outputs.labelled ? make_labels(count) : NULL,
		.records = allocate(count, sizeof(uint64_t)),
		.turn = TURN_INIT,
	};
	for (size_t i = 0; i < threads; i++)
		job.workers[i].lane = (Lane){.sink = outputs.labelled, .turn = &job.turn};
	for_each_block(source, threads, partition_block, &job);
	for (size_t part = 0; outputs.files && part < count; part++)
		job.records[part] = part_files_records(outputs.files, part);
	const size_t used = outputs.keys ? outputs.keys->count : count;
	for (size_t part = 0; outputs.store && part < used; part++)
		job.records[part] = part_store_records(outputs.store, part);
	note_skew(tally, job.records, used, outputs.keys);
	free_workers(job.workers, threads);
	free(job.labels);
	free(job.records);
}
