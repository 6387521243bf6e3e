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
	uint64_t prefixes[2];
	Span key;
	Span line;
	/* The last key of the block before, for checking the order. */
	Buffer last_key;
	bool has_last_key;
} Cursor;

typedef struct {
	const SortRules *rules;
	bool is_check;
	bool is_quiet;
	Grid grid;
	Cursor *cursors;
	size_t count;
	size_t *losers; /* a tournament tree, with the winner at 0 */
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
		cursor->prefixes[0] = UINT64_MAX;
		return false;
	}
	batch_fill(&cursor->batch, merge->rules->order, cursor->block.text, &merge->grid, NULL);
	cursor->next = 0;
	if (cursor->block.input)
		check_block(merge, cursor);
	return true;
}

ALWAYS_INLINE void advance(Merge *merge, Cursor *cursor)
{
	if (UNLIKELY(cursor->next == cursor->batch.count) && !load_block(merge, cursor))
		return;
	const Entry *entry = &cursor->batch.entries[cursor->next++];
	const Span key = cursor->key = item_key(cursor->batch.items, entry);
	cursor->line = item_body(cursor->batch.items, entry);
	cursor->prefixes[0] = entry->prefix;
	cursor->prefixes[1] =
		key_prefix(key.data + PREFIX_BYTES, key.size - min_size(key.size, PREFIX_BYTES));
}

ALWAYS_INLINE bool comes_first(const Cursor *cursors, size_t a, size_t b)
{
	const uint64_t *first = cursors[a].prefixes;
	const uint64_t *second = cursors[b].prefixes;
	const bool same_start = first[0] == second[0];
	const bool same = same_start & (first[1] == second[1]);
	if (UNLIKELY(same & ((first[1] & PREFIX_CONTINUES) != 0)) && !cursors[a].is_done) {
		const int order = span_compare(cursors[a].key, cursors[b].key);
		return order ? order < 0 : a < b;
	}
	return (first[0] < second[0]) | (same_start & (first[1] < second[1])) | (same & (a < b));
}

/* Plays a source up the tree. While the tree is being built, it waits at the first empty node. */
ALWAYS_INLINE void replay(Merge *merge, size_t winner, bool is_building)
{
	size_t node = (winner + merge->count) / 2;
	for (; node > 0 && !(is_building && merge->losers[node] == SIZE_MAX); node /= 2) {
		const size_t rival = merge->losers[node];
		const size_t swap =
			(rival ^ winner) & -(size_t)comes_first(merge->cursors, rival, winner);
		merge->losers[node] = rival ^ swap;
		winner ^= swap;
	}
	merge->losers[node] = winner;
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
	while (written < merge->rules->head && !merge->cursors[merge->losers[0]].is_done) {
		Cursor *cursor = &merge->cursors[merge->losers[0]];
		if (!merge->rules->unique || written == 0 ||
		    !span_equal(cursor->key, buffer_span(&last_key))) {
			buffer_add_padded(&lane.buffer, cursor->line);
			written++;
			if (merge->rules->unique)
				buffer_set(&last_key, cursor->key);
			if (lane.buffer.size >= flush_size)
				lane_flush(&lane);
		}
		advance(merge, cursor);
		replay(merge, merge->losers[0], false);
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
	               .losers = allocate(count, sizeof(size_t))};
	memset(merge.losers, 0xff, count * sizeof(size_t));
	for (size_t i = 0; i < count; i++) {
		merge.cursors[i].source = sources[i];
		advance(&merge, &merge.cursors[i]);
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
