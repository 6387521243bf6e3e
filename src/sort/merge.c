#include "sort/merge.h"

#include "base/memory.h"
#include "parallel/pool.h"
#include "sort/piece.h"
#include "sort/rounds.h"
#include "sys/limits.h"

#include <stdlib.h>

typedef struct {
	Grid grid;
	Batch batch;
	PieceSorter sorter;
	size_t spare_capacity;
	Buffer lines;
} Worker;

typedef struct {
	const SortRules *rules;
	Rounds rounds;
	Worker *workers;
	Turn turn; /* over the rest */
	Sink *out;
	uint64_t written;
	Buffer last_key;
} Merge;

/* Returns the number of lines. */
static size_t sort_round(Worker *worker, const SortRules *rules, Span text)
{
	const Batch *batch = &worker->batch;
	batch_fill(&worker->batch, rules->order, text, &worker->grid, NULL);
	const Items items = worker->sorter.items = batch->items;
	worker->sorter.spare =
		grow(worker->sorter.spare, &worker->spare_capacity, batch->count, sizeof(Entry));
	sort_piece(&worker->sorter, batch->entries, batch->count, 0);
	const size_t count =
		rules->unique ? drop_repeats(items, batch->entries, batch->count) : batch->count;
	worker->lines.size = 0;
	char *to = buffer_room(&worker->lines, text.size);
	for (const Entry *entry = batch->entries, *end = entry + count; entry < end; entry++)
		to = copy_padded(to, item_body(items, entry));
	buffer_end_at(&worker->lines, to);
	return count;
}

/* One key's records may fill several rounds, and the head may end inside one. */
static void write_round(Merge *merge, const Worker *worker, size_t count)
{
	const Items items = worker->batch.items;
	const Entry *entries = worker->batch.entries;
	Span lines = buffer_span(&worker->lines);
	if (merge->rules->unique) {
		const bool repeats =
			merge->written > 0 &&
			span_equal(item_key(items, entries), buffer_span(&merge->last_key));
		buffer_set(&merge->last_key, item_key(items, &entries[count - 1]));
		lines = span_after(lines, repeats ? item_body(items, entries).size : 0);
		entries += repeats;
		count -= repeats;
	}
	while (count > merge->rules->head - merge->written)
		lines.size -= item_body(items, &entries[--count]).size;
	sink_write(merge->out, lines);
	merge->written += count;
	merge->rounds.is_stopped = merge->written == merge->rules->head;
}

/* With no copy. No other round is under way. */
static void write_long_line(Merge *merge, Span line)
{
	if (merge->written < merge->rules->head) {
		sink_write(merge->out, line);
		merge->written++;
	}
	merge->rounds.is_stopped = merge->written == merge->rules->head;
}

static void merge_round(void *context, size_t number, const Block *round)
{
	Merge *merge = context;
	Worker *worker = &merge->workers[number];
	if (round->lines == 1 && !merge->rules->unique) {
		write_long_line(merge, round->text);
	} else {
		const size_t count = sort_round(worker, merge->rules, round->text);
		turn_wait(&merge->turn, round->number);
		write_round(merge, worker, count);
	}
	turn_pass(&merge->turn);
}

uint64_t merge_sources(const SortRules *rules, Source *const *sources, size_t count, Sink *out)
{
	const size_t threads = thread_count();
	Merge merge = {.rules = rules,
	               .workers = allocate(threads, sizeof(Worker)),
	               .turn = TURN_INIT,
	               .out = out};
	rounds_begin(&merge.rounds, rules->order, sources, count);
	for_each_block(&merge.rounds.source, threads, merge_round, &merge);
	rounds_end(&merge.rounds);
	for (Worker *worker = merge.workers; worker < merge.workers + threads; worker++) {
		grid_free(&worker->grid);
		batch_free(&worker->batch);
		free(worker->sorter.spare);
		buffer_free(&worker->lines);
	}
	free(merge.workers);
	buffer_free(&merge.last_key);
	return merge.written;
}
