#include "group/reducer.h"

#include "group/adjacent.h"
#include "group/open_group.h"
#include "sys/limits.h"

#include <stdlib.h>

typedef struct {
	Records records;
	Stretches stretches;
	Emitter emitter;
	Store store;
	char *states; /* for FOLD_ROWS groups */
} Worker;

struct Reducer {
	Sink sink;
	const Plan *plan;
	size_t threads;
	Worker *workers;
	uint64_t blocks_sunk;
	Turn turn; /* over the rest */
	History history;
	OpenGroup group;
	Emitter emitter;
};

/* Folds the stretches from `first` up to `end`, at most FOLD_ROWS, each into fresh states. */
static void fold_stretches(Worker *worker, size_t first, size_t end)
{
	const size_t size = worker->records.plan->states_size;
	const uint32_t *start = worker->stretches.starts + first;
	const size_t end_row = worker->stretches.starts[end];
	char *groups[FOLD_ROWS];
	char *states = worker->states;
	memset(states, 0, (end - first) * size);
	for (size_t row = *start; row < end_row; row += FOLD_ROWS) {
		const size_t count = min_size(FOLD_ROWS, end_row - row);
		uint8_t begins[FOLD_ROWS] = {0};
		while (start[1] < row + count)
			begins[*++start - row] = 1;
		for (size_t i = 0; i < count; i++)
			groups[i] = states += begins[i] * size;
		records_fold(&worker->records, worker->records.rows + row, groups, count,
		             &worker->store);
	}
}

static void reduce_inner_groups(const Plan *plan, Worker *worker, Emitter *emitter)
{
	for (size_t first = 1; first + 1 < worker->stretches.count; first += FOLD_ROWS) {
		const size_t end = min_size(first + FOLD_ROWS, worker->stretches.count - 1);
		fold_stretches(worker, first, end);
		for (size_t i = first; i < end; i++)
			emit_results(emitter, plan, stretch_key(&worker->stretches, i),
			             worker->states + (i - first) * plan->states_size, NULL);
		arena_reset(&worker->store.values);
		arena_reset(&worker->store.collections);
	}
}

static void add_to_open_group(Reducer *reducer, Worker *worker, size_t stretch)
{
	const uint32_t *start = worker->stretches.starts + stretch;
	open_group_add(&reducer->group, &worker->records, worker->records.rows + start[0],
	               start[1] - start[0]);
}

/* The part of a block's work that needs input order. */
static void join_block(Reducer *reducer, Worker *worker, const Block *block)
{
	const size_t count = worker->stretches.count;
	records_settle(&worker->records);
	if (count == 0)
		return;
	if (!history_add(&reducer->history, &worker->stretches, block))
		open_group_close(&reducer->group, &reducer->emitter);
	add_to_open_group(reducer, worker, 0);
	if (count == 1)
		return;
	open_group_close(&reducer->group, &reducer->emitter);
	if (settings.trace)
		reduce_inner_groups(reducer->plan, worker, &reducer->emitter);
	lane_flush(&reducer->emitter.lane);
	sink_write(reducer->emitter.lane.sink, buffer_span(&worker->emitter.lane.buffer));
	worker->emitter.lane.buffer.size = 0;
	add_to_open_group(reducer, worker, count - 1);
}

static void reduce_block(void *context, size_t number, const Block *block)
{
	Reducer *reducer = context;
	Worker *worker = &reducer->workers[number];
	records_read(&worker->records, reducer->plan, block);
	stretches_find(&worker->stretches, &worker->records.grid, worker->records.rows,
	               worker->records.count);
	if (!settings.trace)
		reduce_inner_groups(reducer->plan, worker, &worker->emitter);
	turn_wait(&reducer->turn, block->number);
	join_block(reducer, worker, block);
	turn_pass(&reducer->turn);
}

static void reduce_lines(Sink *sink, Span lines)
{
	Reducer *reducer = (Reducer *)sink;
	reduce_block(reducer, 0, &(Block){.text = lines, .number = reducer->blocks_sunk++});
}

Reducer *reducer_new(const Plan *plan, bool checks, Sink *out)
{
	Reducer *reducer = allocate(1, sizeof *reducer);
	*reducer = (Reducer){
		.sink = {reduce_lines},
		.plan = plan,
		.threads = thread_count(),
		.workers = allocate(thread_count(), sizeof(Worker)),
		.turn = TURN_INIT,
		.history.memory = checks ? settings.memory / 2 : 0,
		.group = open_group_new(plan),
		.emitter.lane.sink = out,
	};
	for (size_t i = 0; i < reducer->threads; i++)
		reducer->workers[i].states = allocate(FOLD_ROWS, plan->states_size);
	return reducer;
}

void reducer_read(Reducer *reducer, Source *source)
{
	for_each_block(source, reducer->threads, reduce_block, reducer);
}
Sink *reducer_sink(Reducer *reducer)
{
	return &reducer->sink;
}

void reducer_finish(Reducer *reducer)
{
	open_group_close(&reducer->group, &reducer->emitter);
	lane_flush(&reducer->emitter.lane);
	for (Worker *worker = reducer->workers; worker < reducer->workers + reducer->threads;
	     worker++) {
		records_free(&worker->records);
		stretches_free(&worker->stretches);
		emitter_free(&worker->emitter);
		arena_free(&worker->store.values);
		arena_free(&worker->store.collections);
		free(worker->states);
	}
	history_free(&reducer->history);
	open_group_free(&reducer->group);
	emitter_free(&reducer->emitter);
	free(reducer->workers);
	free(reducer);
}
