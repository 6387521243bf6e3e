#include "sort/rounds.h"

#include "base/memory.h"
#include "base/settings.h"

#include <stdlib.h>

/* With less from each source, choosing the slices would cost more than sorting them. */
enum { SMALLEST_WINDOW = 2 * KIB };

/* A source's window runs from `start` to the end of its limit, a line about a window further. */
typedef struct Cursor {
	Source *source;
	LastKey checked;
	Buffer lines;
	size_t start;
	size_t limit_start;
	size_t limit_end;
	Buffer first_key;
	Buffer limit_key;
} Cursor;

static bool is_done(const Cursor *cursor)
{
	return cursor->start == cursor->lines.size;
}

/* The line, with its LF, that holds the byte at `offset`. */
static Span line_around(const Cursor *cursor, size_t offset)
{
	const char *const text = cursor->lines.data;
	const char *end = memchr(text + offset, '\n', cursor->lines.size - offset);
	while (offset > cursor->start && text[offset - 1] != '\n')
		offset--;
	return span_between(text + offset, end + 1);
}

static Span encode_key(Rounds *rounds, Span line, Buffer *key)
{
	Checker *checker = &rounds->checker;
	key->size = 0;
	grid_index(&checker->grid, line, checker->order->separator);
	order_add_key(checker->order, &checker->grid, 0, key);
	return buffer_span(key);
}

static bool read_block(Rounds *rounds, Cursor *cursor)
{
	if (!cursor->source->next(cursor->source, &rounds->fresh))
		return false;
	if (rounds->fresh.input)
		checker_take(&rounds->checker, &rounds->fresh, &cursor->checked);
	return true;
}

static void move_window(Rounds *rounds, Cursor *cursor)
{
	while (cursor->lines.size - cursor->start < rounds->window && read_block(rounds, cursor)) {
		buffer_drop(&cursor->lines, cursor->start);
		buffer_add(&cursor->lines, rounds->fresh.text);
		cursor->start = cursor->limit_end = 0;
	}
	if (is_done(cursor))
		return;
	encode_key(rounds, line_around(cursor, cursor->start), &cursor->first_key);
	const size_t last = min_size(cursor->start + rounds->window, cursor->lines.size) - 1;
	/* A very long line stays the limit for many moves, and is read only once. */
	if (last < cursor->limit_end)
		return;
	const Span limit = line_around(cursor, last);
	cursor->limit_start = (size_t)(limit.data - cursor->lines.data);
	cursor->limit_end = cursor->limit_start + limit.size;
	encode_key(rounds, limit, &cursor->limit_key);
}

/* The first cursor with the least limit: all that sorts before that line lies in the windows. */
static Cursor *find_bound(const Rounds *rounds)
{
	Cursor *bound = NULL;
	for (Cursor *cursor = rounds->cursors; cursor < rounds->cursors + rounds->count; cursor++)
		if (!is_done(cursor) &&
		    (!bound || span_compare(buffer_span(&cursor->limit_key),
		                            buffer_span(&bound->limit_key)) < 0))
			bound = cursor;
	return bound;
}

/* On a tie, the earlier source comes first. */
static bool precedes(Span key, const Cursor *cursor, const Cursor *bound)
{
	return span_compare(key, buffer_span(&bound->limit_key)) < (cursor < bound);
}

static size_t slice_end(Rounds *rounds, const Cursor *cursor, const Cursor *bound)
{
	size_t low = cursor->start, high = cursor->limit_start;
	if (is_done(cursor) || !precedes(buffer_span(&cursor->first_key), cursor, bound))
		return low;
	while (low < high) {
		const Span line = line_around(cursor, low + (high - low) / 2);
		const size_t start = (size_t)(line.data - cursor->lines.data);
		if (precedes(encode_key(rounds, line, &rounds->probed_key), cursor, bound))
			low = start + line.size;
		else
			high = start;
	}
	return low;
}

static void take_slices(Rounds *rounds, Cursor *bound, Buffer *to)
{
	for (Cursor *cursor = rounds->cursors; cursor < rounds->cursors + rounds->count; cursor++) {
		const size_t end =
			cursor == bound ? bound->limit_end : slice_end(rounds, cursor, bound);
		if (end == cursor->start)
			continue;
		buffer_add(to, (Span){cursor->lines.data + cursor->start, end - cursor->start});
		cursor->start = end;
		if (cursor != bound)
			move_window(rounds, cursor);
	}
	move_window(rounds, bound);
}

static bool next_round(Source *source, Block *block)
{
	Rounds *rounds = (Rounds *)source;
	block->store.size = 0;
	for (Cursor *bound; !rounds->is_stopped && block->store.size < block_size() / 2 &&
	                    (bound = find_bound(rounds));)
		take_slices(rounds, bound, &block->store);
	block->text = buffer_span(&block->store);
	return block->text.size > 0;
}

void rounds_begin(Rounds *rounds, const Order *order, Source *const *sources, size_t count)
{
	*rounds = (Rounds){
		.source = {next_round},
		.checker = {.order = order, .purpose = CHECK_FOR_MERGE},
		.cursors = allocate(count, sizeof(Cursor)),
		.count = count,
		.window = max_size(2 * block_size() / (count + 1), SMALLEST_WINDOW),
	};
	for (size_t i = 0; i < count; i++) {
		rounds->cursors[i].source = sources[i];
		move_window(rounds, &rounds->cursors[i]);
	}
}

void rounds_end(Rounds *rounds)
{
	for (Cursor *cursor = rounds->cursors; cursor < rounds->cursors + rounds->count; cursor++) {
		/* Disorder or damage past --head would still make the result wrong. */
		while (cursor->checked.is_set && read_block(rounds, cursor))
			continue;
		buffer_free(&cursor->checked.key);
		buffer_free(&cursor->lines);
		buffer_free(&cursor->first_key);
		buffer_free(&cursor->limit_key);
	}
	free(rounds->cursors);
	checker_free(&rounds->checker);
	buffer_free(&rounds->fresh.store);
	buffer_free(&rounds->probed_key);
}
