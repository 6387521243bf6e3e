#include "sort/sorter.h"

#include "counters/write/meter.h"
#include "parallel/lane.h"
#include "sort/radix.h"
#include "sort/runs.h"
#include "sort/standings.h"
#include "sort/trimmer.h"
#include "sys/limits.h"

#include <stdlib.h>

enum {
	/* Under --head, this many further records are gathered before the losers are dropped. */
	HEAD_SLACK = 64 * KIB,
	/* The same under --top, in bytes. */
	TOP_SLACK = 32 * MIB,
	COPY_AHEAD = 16,
	MOST_ENTRIES = INT32_MAX,
};

typedef struct {
	Grid grid;
	Batch batch;
	Lane lane;
	Buffer cutoff;
	Contenders contenders;
} Loader;

/* Entries grow from the start of the region and their items from its end; spares go between. */
struct Sorter {
	Sink sink;
	SortRules rules;
	size_t memory;
	size_t threads;
	Loader *loaders;
	Loader feeder; /* for the sink */
	void (*drain)(void *context, Sorter *sorter);
	void *drain_context;

	char *region;
	size_t region_size;
	size_t count;
	size_t text_size;
	Runs runs;
	Turn reserving;
	Turn filling;

	/* Under --head: no key from here up can be among the first. */
	pthread_mutex_t cutoff_lock;
	bool has_cutoff;
	Buffer cutoff;

	Standings *standings; /* NULL unless they can thin the input for --top */
	uint64_t allowance; /* how far past TOP_SLACK the space may grow until losers are dropped */
};

/* Sorted lines on their way out. */
typedef struct {
	Sink sink;
	Sorter *sorter;
	Sink *entry; /* where the lines go first */
	Sink *out;
	Turn turn;
	uint64_t written;
} Outlet;

static Items items_of(const Sorter *sorter)
{
	return (Items){sorter->region, sorter->rules.order.is_plain};
}

static void set_cutoff(Sorter *sorter, Span line)
{
	Grid grid = {0};
	grid_index(&grid, line, sorter->rules.order.separator);
	pthread_mutex_lock(&sorter->cutoff_lock);
	sorter->cutoff.size = 0;
	order_add_key(&sorter->rules.order, &grid, 0, &sorter->cutoff);
	/* Every thread keeps a copy. */
	sorter->has_cutoff = sorter->cutoff.size <= LARGE_BLOCK;
	pthread_mutex_unlock(&sorter->cutoff_lock);
	grid_free(&grid);
}

static void write_head(Sink *sink, Span lines)
{
	Outlet *outlet = (Outlet *)sink;
	const uint64_t head = outlet->sorter->rules.head;
	Span rest = lines;
	while (rest.size > 0 && outlet->written < head) {
		const Span line = span_cut(&rest, '\n');
		if (++outlet->written == head)
			set_cutoff(outlet->sorter, (Span){line.data, line.size + 1});
	}
	sink_write(outlet->out, (Span){lines.data, lines.size - rest.size});
}

static void write_piece(void *context, size_t worker, size_t number, Entry *entries, size_t count)
{
	Outlet *outlet = context;
	const Sorter *sorter = outlet->sorter;
	const Items items = items_of(sorter);
	const bool has_head = sorter->rules.head != UINT64_MAX;
	Lane lane = {sorter->loaders[worker].lane.buffer, outlet->entry, &outlet->turn, number};
	if (sorter->rules.unique)
		count = drop_repeats(items, entries, count);
	for (size_t i = 0; i < count; i++) {
		if (i + COPY_AHEAD < count)
			__builtin_prefetch(item_start(items, &entries[i + COPY_AHEAD]));
		const Span line = item_body(items, &entries[i]);
		if (UNLIKELY(lane.buffer.size + line.size >= MIB)) {
			lane_flush(&lane);
			sink_write(lane.sink, line);
		} else {
			buffer_add_padded(&lane.buffer, line);
		}
	}
	lane_flush(&lane);
	outlet->written += has_head ? 0 : count;
	sorter->loaders[worker].lane.buffer = lane.buffer;
	turn_pass(&outlet->turn);
}

/* Empties the region; returns the number of records written. */
static uint64_t write_sorted(Sorter *sorter, Sink *out)
{
	const SortRules *rules = &sorter->rules;
	Outlet outlet = {{write_head}, sorter, NULL, out, TURN_INIT, 0};
	Sink *const after_top = rules->head != UINT64_MAX ? &outlet.sink : out;
	Trimmer trimmer = trimmer_new(&rules->order, rules->top, rules->head, after_top);
	outlet.entry = rules->top ? &trimmer.sink : after_top;
	Entry *entries = (Entry *)(void *)sorter->region;
	if (sorter->count > 0)
		radix_sort(&(RadixSort){items_of(sorter), entries, entries + sorter->count,
		                        sorter->count, sorter->threads, write_piece, &outlet});
	sorter->count = sorter->text_size = 0;
	return rules->top ? trimmer_end(&trimmer) : outlet.written;
}

static void spill(Sorter *sorter)
{
	runs_end_one(&sorter->runs, write_sorted(sorter, &sorter->runs.sink));
}

static size_t space_for(size_t count, size_t text_size)
{
	return 2 * count * sizeof(Entry) + text_size;
}

static bool fits(const Sorter *sorter, const Batch *batch)
{
	return sorter->count + batch->count < MOST_ENTRIES &&
	       space_for(sorter->count + batch->count, sorter->text_size + batch->text_size) <=
	               sorter->region_size;
}

typedef struct {
	Entry *entries;
	size_t offset;
} Reservation;

/* An empty region grows to hold any one batch. */
static Reservation reserve(Sorter *sorter, const Batch *batch)
{
	if (!sorter->region || !fits(sorter, batch)) {
		pages_unmap(sorter->region, sorter->region_size);
		sorter->region_size =
			max_size(sorter->memory, space_for(batch->count, batch->text_size));
		sorter->region = pages_reserve(sorter->region_size);
	}
	sorter->count += batch->count;
	sorter->text_size += batch->text_size;
	return (Reservation){(Entry *)(void *)sorter->region + sorter->count - batch->count,
	                     sorter->region_size - sorter->text_size};
}

static void fill(const Sorter *sorter, Reservation place, const Batch *batch)
{
	const uint64_t shift = (uint64_t)place.offset << OFFSET_SHIFT;
	const Entry *entries = batch->entries;
	if (batch->text_size > 0)
		memcpy(sorter->region + place.offset, batch->items.text, batch->text_size);
	for (size_t i = 0, count = batch->count; i < count; i++)
		place.entries[i] = (Entry){entries[i].prefix, entries[i].place + shift};
}

static size_t space_used(const Sorter *sorter)
{
	return space_for(sorter->count, sorter->text_size);
}

/* Once the top has outgrown memory, each spill drops its own losers. */
static bool may_keep_top(const Sorter *sorter)
{
	return sorter->rules.top && sorter->runs.count == 0;
}

static bool has_losers(const Sorter *sorter)
{
	if (may_keep_top(sorter) && space_used(sorter) > TOP_SLACK + sorter->allowance)
		return true;
	return sorter->count > HEAD_SLACK && (sorter->count - HEAD_SLACK) / 2 > sorter->rules.head;
}

/* Removes and returns about a block of whole lines. */
static Span cut_block(Span *lines)
{
	const size_t step = min_size(lines->size, block_size()) - 1;
	const char *end = memchr(lines->data + step, '\n', lines->size - step);
	const Span some = span_between(lines->data, end + 1);
	*lines = span_after(*lines, some.size);
	return some;
}

/* They fit, since the region has just held them. */
static void put_back(Sorter *sorter, Span lines)
{
	Grid grid = {0};
	Batch batch = {0};
	while (lines.size > 0) {
		batch_fill(&batch, &sorter->rules.order, cut_block(&lines), &grid, NULL);
		fill(sorter, reserve(sorter, &batch), &batch);
	}
	grid_free(&grid);
	batch_free(&batch);
}

/* Keeps only the winners, in memory, if that frees most of it. */
static void drop_losers(Sorter *sorter)
{
	const size_t before = space_used(sorter);
	Spool best = spool_new(sorter->memory / 8);
	const uint64_t kept = write_sorted(sorter, &best.sink);
	if (best.fd < 0) {
		put_back(sorter, buffer_span(&best.tail));
	} else {
		spool_replay(&best, &sorter->runs.sink);
		runs_end_one(&sorter->runs, kept);
	}
	spool_clear(&best);
	const uint64_t after = space_used(sorter);
	/* Where most records win, sorting them again soon would be a waste. */
	sorter->allowance = after * (after > before / 2 ? 16 : 4);
	if (sorter->rules.top && after > sorter->region_size / 2)
		spill(sorter);
}

static bool needs_room(const Sorter *sorter, const Batch *batch)
{
	return sorter->count > 0 && (!fits(sorter, batch) || has_losers(sorter));
}

static void make_room(Sorter *sorter, const Batch *batch)
{
	if (sorter->count / 2 > sorter->rules.head || (sorter->count > 0 && may_keep_top(sorter)))
		drop_losers(sorter);
	if (!needs_room(sorter, batch))
		return;
	if (sorter->drain)
		sorter->drain(sorter->drain_context, sorter);
	else
		spill(sorter);
}

static void prepare(Sorter *sorter, Loader *loader, Span lines)
{
	pthread_mutex_lock(&sorter->cutoff_lock);
	const bool has_cutoff = sorter->has_cutoff;
	if (has_cutoff)
		buffer_set(&loader->cutoff, buffer_span(&sorter->cutoff));
	pthread_mutex_unlock(&sorter->cutoff_lock);
	const Span cutoff = buffer_span(&loader->cutoff);
	const Order *order = &sorter->rules.order;
	if (!sorter->standings) {
		batch_fill(&loader->batch, order, lines, &loader->grid,
		           has_cutoff ? &cutoff : NULL);
		return;
	}
	Contenders *some = &loader->contenders;
	grid_index(&loader->grid, lines, order->separator);
	standings_sift(sorter->standings, &loader->grid, some);
	batch_pick(&loader->batch, order, &loader->grid, some->rows, some->count,
	           has_cutoff ? &cutoff : NULL);
	loader->batch.cut_number = some->cut_number;
}

/* Places are handed out in input order; the copying, and so the page faults, run side by side. */
static void load_block(void *context, size_t worker, const Block *block)
{
	Sorter *sorter = context;
	Loader *loader = &sorter->loaders[worker];
	sorter->rules.stage->tally->measures[RECORDS_IN] += block->lines;
	if (sorter->rules.traces)
		trace_lines("take", block->text);
	prepare(sorter, loader, block->text);
	turn_wait(&sorter->reserving, block->number);
	warn_of_cut_number(block, loader->batch.cut_number);
	if (sorter->standings)
		standings_enter(sorter->standings, &loader->contenders);
	if (sorter->count == 0 || needs_room(sorter, &loader->batch)) {
		turn_wait(&sorter->filling, block->number);
		make_room(sorter, &loader->batch);
	}
	const Reservation place = reserve(sorter, &loader->batch);
	turn_pass(&sorter->reserving);
	fill(sorter, place, &loader->batch);
	turn_wait(&sorter->filling, block->number);
	turn_pass(&sorter->filling);
}

void sorter_read(Sorter *sorter, Source *source)
{
	sorter->reserving = sorter->filling = TURN_INIT;
	for_each_block(source, sorter->threads, load_block, sorter);
	buffer_release(&sorter->loaders[0].batch.store);
}

static void load_lines(Sink *sink, Span lines)
{
	Sorter *sorter = (Sorter *)sink;
	while (lines.size > 0) {
		prepare(sorter, &sorter->feeder, cut_block(&lines));
		make_room(sorter, &sorter->feeder.batch);
		fill(sorter, reserve(sorter, &sorter->feeder.batch), &sorter->feeder.batch);
	}
	buffer_release(&sorter->feeder.batch.store);
}

Sorter *sorter_new(SortRules rules, size_t memory)
{
	Sorter *sorter = allocate(1, sizeof *sorter);
	const uint64_t addressable = UINT64_C(1) << (63 - OFFSET_SHIFT);
	*sorter = (Sorter){
		.sink = {load_lines},
		.rules = rules,
		.memory = memory < addressable ? memory : (size_t)addressable,
		.threads = thread_count(),
		.loaders = allocate(thread_count(), sizeof(Loader)),
		.runs = runs_new(rules.stage->tally),
		.cutoff_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return sorter;
}

void sorter_never_spill(Sorter *sorter, void (*drain)(void *context, Sorter *sorter), void *context)
{
	sorter->drain = drain;
	sorter->drain_context = context;
}

Sink *sorter_sink(Sorter *sorter)
{
	return &sorter->sink;
}
bool sorter_is_empty(const Sorter *sorter)
{
	return sorter->count == 0 && sorter->runs.count == 0;
}

static void release_region(Sorter *sorter)
{
	pages_unmap(sorter->region, sorter->region_size);
	sorter->region = NULL;
	sorter->region_size = 0;
}

void sorter_drain(Sorter *sorter, Sink *out)
{
	if (sorter->runs.count == 0) {
		write_sorted(sorter, out);
		return;
	}
	spill(sorter);
	release_region(sorter);
	runs_merge(&sorter->runs, &sorter->rules, sorter->memory, out);
}

static void free_loader(Loader *loader)
{
	grid_free(&loader->grid);
	batch_free(&loader->batch);
	buffer_free(&loader->lane.buffer);
	buffer_free(&loader->cutoff);
	contenders_free(&loader->contenders);
}

void sorter_free(Sorter *sorter)
{
	for (size_t i = 0; i < sorter->threads; i++)
		free_loader(&sorter->loaders[i]);
	free_loader(&sorter->feeder);
	release_region(sorter);
	buffer_free(&sorter->cutoff);
	free(sorter->loaders);
	free(sorter);
}

void sort_source(SortRules rules, Source *source, Sink *out)
{
	/* Under --top, the standings get one share, and drop_losers another. */
	const size_t share = rules.top ? memory_budget() / 8 : 0;
	Sorter *sorter = sorter_new(rules, memory_budget() - 2 * share);
	if (rules.top && !rules.unique)
		sorter->standings = standings_new(&sorter->rules.order, rules.top, share);
	sorter_read(sorter, source);
	if (sorter->standings)
		standings_free(sorter->standings);
	sorter_drain(sorter, out);
	sorter_free(sorter);
}
