/* Whether a user's combiner leaves a reducer's result as it is. */
#include "group/external.h"

#include "base/message.h"
#include "input/reader.h"
#include "sort/sorter.h"
#include "sys/spool.h"

#include <inttypes.h>

enum { MOST_SPLITS = 5, MOST_PASSES = 2, SPOOLS_PER_MEMORY = 32, SHOWN_BEFORE_DIFFERENCE = 20 };

/*
 * How many records of each key go to each split; the first 0 takes the rest. Cutting within every
 * key tests even the smallest group, and keeps its records in order, as a job does.
 */
typedef struct {
	uint64_t sizes[MOST_SPLITS];
} Shares;

typedef struct {
	size_t pass_count;
	Shares passes[MOST_PASSES];
} Trial;

static const Trial trials[] = {
	{1, {{{2, 1, 5, 53}}}},
	{1, {{{1, 11}}}},
	{2, {{{1, 2, 4, 300}}, {{3}}}},
};

/* Reads a spool a line at a time. */
typedef struct {
	size_t key_fields;
	Reader reader;
	Block block;
	Grid grid;
	size_t next_row;
	Span line;
	Span key;
	Buffer last_key;
	uint64_t rank; /* of the line among those of its key, from 1 */
} Cursor;

typedef struct {
	uint64_t records;
	uint64_t keys;
	uint64_t repeated_keys;
} Census;

static Spool new_spool(void)
{
	return spool_new(memory_budget() / SPOOLS_PER_MEMORY);
}

static void open_spool(Reader *reader, const Spool *spool)
{
	reader_reopen(reader, stream_of_spool(spool, 0, spool->size), NULL, 0, NULL);
}

static void cursor_open(const Stage *stage, Cursor *cursor, const Spool *spool)
{
	*cursor = (Cursor){.key_fields = stage->key_fields};
	open_spool(&cursor->reader, spool);
}

static bool cursor_next(Cursor *cursor)
{
	if (cursor->next_row == cursor->grid.rows) {
		if (!cursor->reader.source.next(&cursor->reader.source, &cursor->block))
			return false;
		grid_index(&cursor->grid, cursor->block.text, '\t');
		cursor->next_row = 0;
	}
	cursor->line = grid_line(&cursor->grid, cursor->next_row);
	cursor->key = grid_key(&cursor->grid, cursor->next_row++, cursor->key_fields);
	if (!span_equal(cursor->key, buffer_span(&cursor->last_key))) {
		buffer_set(&cursor->last_key, cursor->key);
		cursor->rank = 0;
	}
	cursor->rank++;
	return true;
}

static void cursor_close(Cursor *cursor)
{
	reader_close(&cursor->reader);
	buffer_free(&cursor->block.store);
	buffer_free(&cursor->last_key);
	grid_free(&cursor->grid);
}

static Spool sorted_copy(const Stage *stage, Source *source)
{
	Spool sorted = new_spool();
	sort_source(by_key(stage), source, &sorted.sink);
	return sorted;
}

/* Empties `records`. */
static Spool sort_spool(const Stage *stage, Spool *records)
{
	Reader reader;
	open_spool(&reader, records);
	const Spool sorted = sorted_copy(stage, &reader.source);
	reader_close(&reader);
	spool_clear(records);
	return sorted;
}

static Census take_census(const Stage *stage, const Spool *sorted)
{
	Census census = {0};
	Cursor cursor;
	uint64_t rank = 0; /* without empty lines, which are no sign of a key that repeats */
	for (cursor_open(stage, &cursor, sorted); cursor_next(&cursor);) {
		rank = cursor.rank == 1 ? 0 : rank;
		if (cursor.line.size == 0)
			continue;
		rank++;
		census.records++;
		census.keys += rank == 1;
		census.repeated_keys += rank == 2;
	}
	cursor_close(&cursor);
	return census;
}

static size_t split_of(const Shares *shares, uint64_t rank)
{
	size_t split = 0;
	while (shares->sizes[split] > 0 && rank > shares->sizes[split])
		rank -= shares->sizes[split++];
	return split;
}

static Spool combine_in_splits(const Stage *stage, const char *combiner, const Spool *sorted,
                               const Shares *shares)
{
	Spool splits[MOST_SPLITS];
	Spool combined = new_spool();
	Cursor cursor;
	for (size_t i = 0; i < MOST_SPLITS; i++)
		splits[i] = new_spool();
	for (cursor_open(stage, &cursor, sorted); cursor_next(&cursor);)
		sink_write(&splits[split_of(shares, cursor.rank)].sink,
		           (Span){cursor.line.data, cursor.line.size + 1});
	cursor_close(&cursor);
	for (size_t i = 0; i < MOST_SPLITS; i++) {
		Reader reader;
		open_spool(&reader, &splits[i]);
		combine_with_program(stage, combiner, &reader.source, &combined.sink);
		reader_close(&reader);
		spool_clear(&splits[i]);
	}
	return sort_spool(stage, &combined);
}

/* The result is sorted, as a reducer may print its keys in any order. */
static Spool reduce(const Stage *stage, const char *reducer, const Spool *sorted)
{
	Reader reader;
	Spool result = new_spool();
	open_spool(&reader, sorted);
	reduce_with_program(stage, reducer, false, &reader.source, &result.sink);
	reader_close(&reader);
	return sort_spool(stage, &result);
}

static Spool run_trial(const Stage *stage, const Trial *trial, const char *combiner,
                       const char *reducer, const Spool *input)
{
	Spool records = combine_in_splits(stage, combiner, input, &trial->passes[0]);
	for (size_t pass = 1; pass < trial->pass_count; pass++) {
		const Spool next =
			combine_in_splits(stage, combiner, &records, &trial->passes[pass]);
		spool_clear(&records);
		records = next;
	}
	const Spool result = reduce(stage, reducer, &records);
	spool_clear(&records);
	return result;
}

static Span value_at(const Cursor *cursor)
{
	const size_t tab = cursor->key_fields > 0 && cursor->line.size > cursor->key.size;
	return span_after(cursor->line, cursor->key.size + tab);
}

/* How much of two long values to leave out, so that a message shows where they part. */
static size_t dull_start(Span a, Span b)
{
	size_t shared = 0;
	while (shared < a.size && shared < b.size && a.data[shared] == b.data[shared])
		shared++;
	return shared > SHOWN_BEFORE_DIFFERENCE ? shared - SHOWN_BEFORE_DIFFERENCE : 0;
}

static void add_result(Buffer *to, const Cursor *cursor, size_t skipped, bool follows_others)
{
	if (cursor)
		buffer_format(to, "'%s%s'", skipped ? "..." : "",
		              excerpt(span_after(value_at(cursor), skipped)));
	else
		buffer_add_text(to, follows_others ? "nothing more" : "nothing");
}

/* A cursor is NULL if that result has no line to match the other's. */
static _Noreturn void fail_unsafe(const Cursor *plain, const Cursor *combined, size_t passes)
{
	static Buffer text;
	const Cursor *either = plain ? plain : combined;
	const size_t skipped =
		plain && combined ? dull_start(value_at(plain), value_at(combined)) : 0;
	buffer_format(&text, "key '%s' gives ", excerpt(either->key));
	add_result(&text, plain, skipped, either->rank > 1);
	buffer_add_text(&text, " without the combiner, but ");
	add_result(&text, combined, skipped, either->rank > 1);
	fail_data("unsafe: %s after %zu pass%s of it", buffer_text(&text), passes,
	          passes == 1 ? "" : "es");
}

static void compare_results(const Stage *stage, const Spool *wanted, const Spool *got,
                            size_t passes)
{
	Cursor plain, combined;
	cursor_open(stage, &plain, wanted);
	cursor_open(stage, &combined, got);
	for (;;) {
		const bool has_plain = cursor_next(&plain), has_combined = cursor_next(&combined);
		if (!has_plain && !has_combined)
			break;
		const int order = has_plain && has_combined ? span_compare(plain.key, combined.key)
		                                            : has_combined - has_plain;
		if (order != 0 || !span_equal(plain.line, combined.line))
			fail_unsafe(order <= 0 ? &plain : NULL, order >= 0 ? &combined : NULL,
			            passes);
	}
	cursor_close(&plain);
	cursor_close(&combined);
}

static void say_safe(Census census, Sink *out)
{
	Buffer line = {0};
	buffer_format(&line,
	              "safe on this input: the same result after 0, 1 and 2 passes over %" PRIu64
	              " records; %" PRIu64 " of %" PRIu64 " keys repeated\n",
	              census.records, census.repeated_keys, census.keys);
	sink_write(out, buffer_span(&line));
	buffer_free(&line);
}

void verify_combiner(const Stage *stage, const char *combiner, const char *reducer, Source *source,
                     Sink *out)
{
	Spool input = sorted_copy(stage, source);
	const Census census = take_census(stage, &input);
	if (census.repeated_keys == 0)
		fail_data("no key repeats, so this input proves nothing; give some key three "
		          "different values");
	Spool wanted = reduce(stage, reducer, &input);
	for (size_t i = 0; i < COUNT_OF(trials); i++) {
		Spool got = run_trial(stage, &trials[i], combiner, reducer, &input);
		compare_results(stage, &wanted, &got, trials[i].pass_count);
		spool_clear(&got);
	}
	if (wanted.size == 0)
		fail_data("the reducer prints nothing, so this input proves nothing");
	say_safe(census, out);
	spool_clear(&wanted);
	spool_clear(&input);
}
