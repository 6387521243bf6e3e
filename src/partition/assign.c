#include "partition/assign.h"

#include "counters/write/meter.h"
#include "parallel/lane.h"
#include "partition/directory.h"
#include "sys/limits.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_NOTED_PARTS = 64 };

typedef struct {
	Grid grid;
	uint32_t *parts; /* of each row */
	size_t part_capacity;
	int64_t *sizes; /* how many records it gave to each part */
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
	Parts *parts;
	Tally *tally;
	Worker *workers;
	Label *labels; /* NULL if no labelled records are wanted */
	Turn turn;
} Partitioning;

static Label *make_labels(size_t count)
{
	Label *labels = allocate(count, sizeof *labels);
	for (size_t part = 0; part < count; part++)
		labels[part].size =
			(uint8_t)snprintf(labels[part].text, sizeof labels->text, "%zu\t", part);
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
	lane_finish(&worker->lane);
}

static void remove_tags(Buffer *to, const Grid *grid)
{
	to->size = 0;
	for (size_t row = 0; row < grid->rows; row++) {
		const size_t width = grid_width(grid, row);
		if (width > 1)
			buffer_add_padded(to, grid_fields(grid, row, 1, width));
		buffer_add_byte(to, '\n');
	}
}

static void partition_block(void *context, size_t index, const Block *block)
{
	Partitioning *job = context;
	Worker *worker = &job->workers[index];
	grid_index(&worker->grid, block->text, '\t');
	worker->parts = grow(worker->parts, &worker->part_capacity, block->lines, sizeof(uint32_t));
	job->partitioner->assign(job->partitioner, index, block, &worker->grid, worker->parts);
	for (size_t row = 0, rows = block->lines; row < rows; row++)
		worker->sizes[worker->parts[row]]++;
	job->tally->measures[RECORDS_IN] += block->lines;
	Block untagged = {.lines = block->lines, .number = block->number};
	if (job->partitioner->removes_tags) {
		remove_tags(&worker->untagged, &worker->grid);
		untagged.text = buffer_span(&worker->untagged);
		grid_index(&worker->grid, untagged.text, '\t');
		block = &untagged;
	}
	if (job->labels)
		write_labelled(job, worker, block);
	if (job->parts) {
		job->parts->add(job->parts, index, block, &worker->grid, worker->parts);
		job->tally->measures[RECORDS_OUT] += block->lines;
		job->tally->measures[BYTES_OUT] += block->text.size;
	}
}

static void free_workers(Worker *workers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		grid_free(&workers[i].grid);
		free(workers[i].parts);
		free(workers[i].sizes);
		buffer_free(&workers[i].untagged);
		buffer_free(&workers[i].lane.buffer);
	}
	free(workers);
}

/* Shows how evenly records were shared out, by the largest parts. It uses up `sizes`. */
static void note_skew(Tally *tally, int64_t *sizes, size_t part_count, const Names *keys)
{
	tally_note_number(tally, "parts", part_count);
	for (size_t noted = 0; noted < min_size(part_count, MOST_NOTED_PARTS); noted++) {
		size_t largest = 0;
		for (size_t part = 1; part < part_count; part++)
			if (UNLIKELY(sizes[part] > sizes[largest]))
				largest = part;
		char *name = part_name(keys, largest);
		char *key = format_text("part %s", name);
		tally_note_number(tally, key, (uint64_t)sizes[largest]);
		sizes[largest] = -1;
		free(key);
		free(name);
	}
}

static void trace_emitted(Sink *sink, Span lines)
{
	(void)sink;
	trace_lines("emit", lines);
}

size_t assign_parts(const Stage *stage, Partitioner *partitioner, Source *source, Parts *parts,
                    Sink *labelled)
{
	static Sink tracer = {trace_emitted};
	const size_t threads = thread_count();
	Partitioning job = {
		.partitioner = partitioner,
		.parts = parts,
		.tally = stage->tally,
		.workers = allocate(threads, sizeof(Worker)),
		.labels = !parts || stage->traces ? make_labels(partitioner->part_count) : NULL,
		.turn = TURN_INIT,
	};
	for (size_t i = 0; i < threads; i++)
		job.workers[i] = (Worker){
			.sizes = allocate(partitioner->part_count + CACHE_GAP, sizeof(int64_t)),
			.lane = {.sink = parts ? &tracer : labelled, .turn = &job.turn}};
	for_each_block(source, threads, partition_block, &job);
	const size_t count = partitioner->keys ? partitioner->keys->count : partitioner->part_count;
	for (size_t i = 1; i < threads; i++)
		for (size_t part = 0; part < count; part++)
			job.workers[0].sizes[part] += job.workers[i].sizes[part];
	note_skew(stage->tally, job.workers[0].sizes, count, partitioner->keys);
	free_workers(job.workers, threads);
	free(job.labels);
	return count;
}
