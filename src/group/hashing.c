#include "group/hashing.h"

#include "group/emit.h"
#include "group/records.h"
#include "group/reducer.h"
#include "group/table.h"
#include "sort/radix.h"
#include "sort/sorter.h"
#include "sys/limits.h"

#include <stdlib.h>

enum {
	MOST_SHARDS = 8,
	GROUPS_PER_JOB = 4 * KIB,
	/* Two entries, an address and a short key, for each group that is to be sorted. */
	SORTING_RESERVE = 64,
};

typedef struct {
	Table table;
	Turn turn;
	char apart[128]; /* keeps neighbours out of one cache line */
} Shard;

typedef struct {
	Records records;
	Probe *probes[MOST_SHARDS];
	size_t probe_counts[MOST_SHARDS];
	size_t probe_capacity;
	Emitter emitter;
	Matches matches;
} Worker;

typedef struct {
	const Plan *plan;
	size_t threads;
	Worker *workers;
	size_t shard_count;
	Shard shards[MOST_SHARDS];
	Turn settling;
	size_t reserve;
	bool traces_groups;
	bool feeds_sorter;
	bool keeps_order; /* even past a flush, which takes one table: several flush out of step */
	pthread_mutex_t flushing; /* over `combined` and `has_flushed` */
	Sink *combined;
	bool has_flushed;

	/* For the end. */
	Sink *out;
	Turn writing;
	uint64_t results;
	Items items;
	Turn picking;
	size_t picked[MOST_SHARDS];
} Hashing;

static void write_group(const Hashing *hashing, Emitter *emitter, const Group *group)
{
	char room[PADDING + LONG_KEY];
	const Span key = group_key(group, room);
	if (UNLIKELY(hashing->traces_groups))
		trace_group(key, group->states);
	emitter->wrote_plain |= write_combined(&emitter->partials, hashing->plan, key,
	                                       group->states, &emitter->lane);
	if (UNLIKELY(hashing->traces_groups))
		lane_flush(&emitter->lane);
}

/* No other table has these keys, so the values of each stay in order. */
static void flush_table(Hashing *hashing, Worker *worker, Table *table)
{
	Lane *lane = &worker->emitter.lane;
	pthread_mutex_lock(&hashing->flushing);
	*lane = (Lane){.buffer = lane->buffer, .sink = hashing->combined};
	worker->emitter.partials.keeps_short = hashing->feeds_sorter;
	for (size_t i = 0; i < table->count; i++)
		write_group(hashing, &worker->emitter, table_group(table, i));
	lane_flush(lane);
	buffer_release(&lane->buffer);
	buffer_release(&worker->emitter.partials.tokens.scratch);
	hashing->has_flushed = true;
	pthread_mutex_unlock(&hashing->flushing);
	table_clear(table);
}

static void share_out(const Hashing *hashing, Worker *worker)
{
	const Records *records = &worker->records;
	const Grid grid = records->grid;
	const size_t shard_count = hashing->shard_count,
		     key_fields = hashing->plan->stage->key_fields;
	Probe *ends[MOST_SHARDS];
	if (grid.rows > worker->probe_capacity) {
		worker->probe_capacity = grid.rows + grid.rows / 4;
		for (size_t i = 0; i < shard_count; i++) {
			free(worker->probes[i]);
			worker->probes[i] =
				allocate(worker->probe_capacity + PROBES_AHEAD, sizeof(Probe));
		}
	}
	memcpy(ends, worker->probes, sizeof ends);
	for (const uint32_t *row = records->rows, *end = row + records->count; row < end; row++) {
		Probe probe;
		const uint64_t hash = probe_for(&probe, grid_key(&grid, *row, key_fields), *row);
		*ends[(hash >> 32) * shard_count >> 32]++ = probe;
	}
	for (size_t i = 0; i < shard_count; i++)
		worker->probe_counts[i] = (size_t)(ends[i] - worker->probes[i]);
}

static void fold_into(Hashing *hashing, Worker *worker, size_t shard)
{
	Table *table = &hashing->shards[shard].table;
	for (size_t done = 0; done < worker->probe_counts[shard]; done += FOLD_ROWS) {
		const Probe *probes = worker->probes[shard] + done;
		const size_t count = min_size(FOLD_ROWS, worker->probe_counts[shard] - done);
		char *states[FOLD_ROWS];
		uint32_t rows[FOLD_ROWS];
		if (table->count > 0 && table_is_full(table, hashing->reserve))
			flush_table(hashing, worker, table);
		table_find(table, probes, count, worker->records.block->number << 28, states);
		for (size_t i = 0; i < count; i++)
			rows[i] = probes[i].row;
		records_fold(&worker->records, rows, states, count, &table->store);
	}
	/* Or each table would keep a long record beyond its share. */
	if (worker->records.block->text.size > LARGE_BLOCK && table->count > 0 &&
	    table_is_full(table, hashing->reserve))
		flush_table(hashing, worker, table);
}

static void hash_block(void *context, size_t number, const Block *block)
{
	Hashing *hashing = context;
	Worker *worker = &hashing->workers[number];
	records_read(&worker->records, hashing->plan, block);
	share_out(hashing, worker);
	turn_wait(&hashing->settling, block->number);
	records_settle(&worker->records);
	turn_pass(&hashing->settling);
	for (size_t i = 0; i < hashing->shard_count; i++) {
		turn_wait(&hashing->shards[i].turn, block->number);
		fold_into(hashing, worker, i);
		turn_pass(&hashing->shards[i].turn);
	}
}

/* Returns the number of groups left in memory. */
static size_t hash_source(Hashing *hashing, Source *source, size_t memory)
{
	hashing->threads = thread_count();
	hashing->workers = allocate(hashing->threads, sizeof(Worker));
	hashing->shard_count = hashing->keeps_order ? 1 : min_size(hashing->threads, MOST_SHARDS);
	hashing->settling = hashing->writing = hashing->picking = TURN_INIT;
	pthread_mutex_init(&hashing->flushing, NULL);
	for (size_t i = 0; i < hashing->shard_count; i++)
		hashing->shards[i] =
			(Shard){.table = table_new(hashing->plan, memory / hashing->shard_count),
		                .turn = TURN_INIT};
	for_each_block(source, hashing->threads, hash_block, hashing);
	size_t groups = 0;
	for (size_t i = 0; i < hashing->shard_count; i++) {
		table_seal(&hashing->shards[i].table);
		groups += hashing->shards[i].table.count;
	}
	return groups;
}

/* Returns whether any plain record was written. */
static bool release(Hashing *hashing)
{
	bool wrote_plain = false;
	for (Worker *worker = hashing->workers; worker < hashing->workers + hashing->threads;
	     worker++) {
		wrote_plain |= worker->emitter.wrote_plain;
		matches_settle(&worker->matches, hashing->plan->stage->tally);
		matches_free(&worker->matches);
		records_free(&worker->records);
		emitter_free(&worker->emitter);
		for (size_t i = 0; i < hashing->shard_count; i++)
			free(worker->probes[i]);
	}
	for (size_t i = 0; i < hashing->shard_count; i++)
		table_clear(&hashing->shards[i].table);
	free(hashing->workers);
	return wrote_plain;
}

/* Takes the earliest of the groups not yet picked; NULL if there is none. */
static const Group *pick_earliest(Hashing *hashing)
{
	size_t best = 0;
	uint64_t earliest = UINT64_MAX;
	for (size_t i = 0; i < hashing->shard_count; i++) {
		const Table *table = &hashing->shards[i].table;
		const uint64_t seen = hashing->picked[i] < table->count
		                              ? table_group(table, hashing->picked[i])->first_seen
		                              : UINT64_MAX;
		best ^= (best ^ i) & -(size_t)(seen < earliest);
		earliest = seen < earliest ? seen : earliest;
	}
	return earliest == UINT64_MAX
	               ? NULL
	               : table_group(&hashing->shards[best].table, hashing->picked[best]++);
}

static void write_earliest(void *context, size_t worker, size_t job)
{
	Hashing *hashing = context;
	Emitter *emitter = &hashing->workers[worker].emitter;
	const Group *groups[GROUPS_PER_JOB];
	size_t count = 0;
	turn_wait(&hashing->picking, job);
	while (count < GROUPS_PER_JOB && (groups[count] = pick_earliest(hashing)))
		count++;
	turn_pass(&hashing->picking);
	emitter->lane = (Lane){emitter->lane.buffer, hashing->out, &hashing->writing, job};
	for (size_t i = 0; i < count; i++)
		write_group(hashing, emitter, groups[i]);
	lane_finish(&emitter->lane);
}

bool combine_source(const Plan *plan, bool keeps_order, Source *source, Sink *out)
{
	Hashing hashing = {.plan = plan,
	                   .keeps_order = keeps_order,
	                   .traces_groups = plan->stage->traces,
	                   .combined = out,
	                   .out = out};
	const size_t groups = hash_source(&hashing, source, memory_budget());
	run_jobs((groups + GROUPS_PER_JOB - 1) / GROUPS_PER_JOB, hashing.threads, write_earliest,
	         &hashing);
	return release(&hashing);
}

static const Group *group_of(Items items, const Entry *entry)
{
	const void *group;
	memcpy(&group, item_body(items, entry).data, sizeof group);
	return group;
}

static void write_some_results(const Hashing *hashing, Worker *worker, const Entry *entries,
                               size_t count)
{
	Finished groups[FOLD_ROWS];
	for (size_t i = 0; i < count; i++) {
		groups[i] = (Finished){item_key(hashing->items, &entries[i]),
		                       group_of(hashing->items, &entries[i])->states, NULL};
		__builtin_prefetch(groups[i].states);
		matches_count_once(&worker->matches, &hashing->plan->stage->counts, groups[i].key);
	}
	emit_results(&worker->emitter, hashing->plan, groups, count);
}

static void write_results(void *context, size_t number, size_t piece, Entry *entries, size_t count)
{
	Hashing *hashing = context;
	Emitter *emitter = &hashing->workers[number].emitter;
	emitter->lane = (Lane){emitter->lane.buffer, hashing->out, &hashing->writing, piece};
	for (size_t done = 0; done < count; done += FOLD_ROWS) {
		write_some_results(hashing, &hashing->workers[number], entries + done,
		                   min_size(FOLD_ROWS, count - done));
		if (done + FOLD_ROWS >= count || emitter_is_full(emitter)) {
			turn_wait(&hashing->writing, piece);
			emitter_settle(emitter, &hashing->results);
		}
	}
	lane_finish(&emitter->lane);
}

static void write_in_key_order(Hashing *hashing)
{
	Batch batch = {0};
	for (const Shard *shard = hashing->shards; shard < hashing->shards + hashing->shard_count;
	     shard++) {
		for (size_t i = 0; i < shard->table.count; i++) {
			char room[PADDING + LONG_KEY];
			const void *body[PADDING / sizeof(void *)] = {
				table_group(&shard->table, i)};
			batch_add(&batch, group_key(body[0], room),
			          (Span){(const char *)body, sizeof *body});
		}
	}
	Entry *spare = pages_map(batch.count * sizeof *spare);
	hashing->items = batch.items;
	hashing->plan->stage->tally->measures[GROUPS_IN] += batch.count;
	radix_sort(&(RadixSort){batch.items, batch.entries, spare, batch.count, hashing->threads,
	                        write_results, hashing});
	pages_unmap(spare, batch.count * sizeof *spare);
	batch_free(&batch);
}

/* Sorting the groups where they are takes a copy of each key. */
static bool can_sort_in_place(const Hashing *hashing)
{
	size_t need = 0;
	for (size_t i = 0; i < hashing->shard_count; i++)
		need += table_need(&hashing->shards[i].table, hashing->reserve) +
		        hashing->shards[i].table.long_key_bytes;
	return !hashing->has_flushed && need <= memory_budget() + MIB;
}

void reduce_unsorted(const Plan *plan, Source *source, Sink *out)
{
	Sorter *overflow = sorter_new(by_key(plan->stage), memory_budget() / 4);
	Hashing hashing = {.plan = plan,
	                   .reserve = SORTING_RESERVE,
	                   .feeds_sorter = true,
	                   .combined = sorter_sink(overflow),
	                   .out = out};
	hash_source(&hashing, source, memory_budget() / 4 * 3);
	const bool is_in_place = can_sort_in_place(&hashing);
	if (is_in_place)
		write_in_key_order(&hashing);
	for (size_t i = 0; i < hashing.shard_count && !is_in_place; i++)
		flush_table(&hashing, hashing.workers, &hashing.shards[i].table);
	release(&hashing);
	if (!is_in_place)
		reduce_sorter(plan, overflow, out);
	sorter_free(overflow);
}
