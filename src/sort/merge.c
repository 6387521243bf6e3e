#include "sort/merge.h"

#include "base/ending.h"
#include "base/message.h"
#include "base/settings.h"
#include "record/writer.h"
#include "sort/batch.h"

#include <stdlib.h>

/* A place in one source. */
typedef struct {
	Source *source;
	Block block;
	Batch batch;
	size_t next;
	bool is_done;
	/* The record at hand. */
	Span key;
	Span line;
	/* The last key of the block before, for checking the order. */
	Buffer last_key;
	bool has_last_key;
} Cursor;

/* A source's record in the tournament: two prefixes of its key, so that most games need no more. */
typedef struct {
	uint64_t first;
	uint64_t second;
	uint64_t source;
} Player;

#define NO_SOURCE UINT64_MAX

typedef struct {
	const SortRules *rules;
	bool is_check;
	bool is_quiet;
	Grid grid;
	Cursor *cursors;
	size_t count;
	Player *losers; /* a tournament tree, with the winner at 0 */
} Merge;

static void check_block(const Merge *merge, Cursor *cursor)
{
	const Batch *batch = &cursor->batch;
	Span last = buffer_span(&cursor->last_key);
	for (size_t i = 0; i < batch->count; i++, cursor->has_last_key = true) {
		const Span key = item_key(batch->items, &batch->entries[i]);
		const int order = cursor->has_last_key ? span_compare(last, key) : -1;
		if (order > 0 || (order == 0 && merge->is_check && merge->rules->unique)) {
			const Span line = grid_line(&merge->grid, i);
			if (merge->is_quiet)
				end_tool(EXIT_DATA);
			fail_data("%s: %s: '%s'%s", block_place(&cursor->block, line.data),
			          order ? "out of order" : "the key repeats", excerpt(line),
			          merge->is_check ? ""
			                          : "; -m needs sorted files, so leave it out");
		}
		last = key;
	}
	buffer_set(&cursor->last_key, last);
	stage_tally.measures[RECORDS_IN] += batch->count;
	trace_lines("take", cursor->block.text);
}

static bool load_block(Merge *merge, Cursor *cursor)
{
	cursor->is_done = !cursor->source->next(cursor->source, &cursor->block);
	if (cursor->is_done) {
		return false;
	}
	batch_fill(&cursor->batch, merge->rules->order, cursor->block.text, &merge->grid, NULL);
	cursor->next = 0;
	if (cursor->block.input)
		check_block(merge, cursor);
	return true;
}

ALWAYS_INLINE Player advance(Merge *merge, size_t source)
{
	Cursor *cursor = &merge->cursors[source];
	if (UNLIKELY(cursor->next == cursor->batch.count) && !load_block(merge, cursor))
		return (Player){UINT64_MAX - 1, 0, source};
	const Entry *entry = &cursor->batch.entries[cursor->next++];
	const Span key = cursor->key = item_key(cursor->batch.items, entry);
	cursor->line = item_body(cursor->batch.items, entry);
	const size_t rest = key.size - min_size(key.size, PREFIX_BYTES);
	return (Player){entry->prefix, key_prefix(key.data + PREFIX_BYTES, rest), source};
}

ALWAYS_INLINE bool comes_first(const Merge *merge, Player a, Player b)
{
	const uint64_t unlike = (a.first ^ b.first) | (a.second ^ b.second);
	if (UNLIKELY((unlike | (~a.second & PREFIX_CONTINUES)) == 0)) {
		const int order =
			span_compare(merge->cursors[a.source].key, merge->cursors[b.source].key);
		return order ? order < 0 : a.source < b.source;
	}
	/* One long subtraction. No prefix is all ones, so adding the borrow cannot wrap. */
	return a.first < b.first + (a.second < b.second + (a.source < b.source));
}

ALWAYS_INLINE void swap_if(uint64_t *a, uint64_t *b, uint64_t mask)
{
	const uint64_t change = (*a ^ *b) & mask;
	*a ^= change;
	*b ^= change;
}

/* Plays a source up the tree. While the tree is being built, it waits at the first empty node. */
ALWAYS_INLINE void replay(Merge *merge, size_t source, bool is_building)
{
	Player winner = advance(merge, source);
	Player *const losers = merge->losers;
	size_t node = (source + merge->count) / 2;
	for (; node > 0 && !(is_building && losers[node].source == NO_SOURCE); node /= 2) {
		Player rival = losers[node];
		const uint64_t mask = -(uint64_t)comes_first(merge, rival, winner);
		swap_if(&rival.first, &winner.first, mask);
		swap_if(&rival.second, &winner.second, mask);
		swap_if(&rival.source, &winner.source, mask);
		losers[node] = rival;
	}
	losers[node] = winner;
}

static void free_cursor(Cursor *cursor)
{
	buffer_free(&cursor->block.store);
	buffer_free(&cursor->last_key);
	batch_free(&cursor->batch);
}

static uint64_t write_merged(Merge *merge, Sink *out)
{
	const size_t flush_size = block_size();
	Lane lane = {.sink = out};
	Buffer last_key = {0};
	uint64_t written = 0;
	while (written < merge->rules->head && !merge->cursors[merge->losers[0].source].is_done) {
		Cursor *cursor = &merge->cursors[merge->losers[0].source];
		if (!merge->rules->unique || written == 0 ||
		    !span_equal(cursor->key, buffer_span(&last_key))) {
			buffer_add_padded(&lane.buffer, cursor->line);
			written++;
			if (merge->rules->unique)
				buffer_set(&last_key, cursor->key);
			if (lane.buffer.size >= flush_size)
				lane_flush(&lane);
		}
		replay(merge, (size_t)merge->losers[0].source, false);
	}
	lane_flush(&lane);
	buffer_free(&lane.buffer);
	buffer_free(&last_key);
	return written;
}

uint64_t merge_sources(const SortRules *rules, Source *const *sources, size_t count, Sink *out)
{
	if (count == 0)
		return 0;
	Merge merge = {.rules = rules,
	               .cursors = allocate(count, sizeof(Cursor)),
	               .count = count,
	               .losers = allocate(count, sizeof(Player))};
	memset(merge.losers, 0xff, count * sizeof(Player));
	for (size_t i = 0; i < count; i++) {
		merge.cursors[i].source = sources[i];
		replay(&merge, i, true);
	}
	const uint64_t written = write_merged(&merge, out);
	for (Cursor *cursor = merge.cursors; cursor < merge.cursors + count; cursor++) {
		/* Disorder or damage past the head would still make it wrong. */
		while (cursor->block.input && load_block(&merge, cursor))
			continue;
		free_cursor(cursor);
	}
	grid_free(&merge.grid);
	free(merge.cursors);
	free(merge.losers);
	return written;
}

void check_sorted(const SortRules *rules, Source *source, bool quiet)
{
	Merge merge = {.rules = rules, .is_check = true, .is_quiet = quiet};
	Cursor cursor = {.source = source};
	while (load_block(&merge, &cursor))
		continue;
	free_cursor(&cursor);
	grid_free(&merge.grid);
}
