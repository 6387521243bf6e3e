#include "join/table.h"

#include "base/packed.h"
#include "sys/limits.h"

#include <stdatomic.h>
#include <stdlib.h>

/*
 * A row starts with a byte each for the sizes of its key and value, or with LONG_ROW, a spare byte
 * and a word for each. A slot is 0, or holds some bits of the hash, USED and a row's offset plus 1.
 */
enum { NO_ROW = 254, LONG_ROW = 255, SHORT_HEAD = 2, LONG_HEAD = 18, OFFSET_BITS = 40 };
#define USED (UINT64_C(1) << OFFSET_BITS)
#define OFFSET_MASK (USED - 1)

enum {
	AHEAD = 16,                /* rows between a prefetch and its use */
	SLOTS_PER_JOB = 256 * KIB, /* a huge page */
	FOUND_AT_ONCE = 64,
	ROW_FETCHED = 32, /* bytes */
	MOST_ROWS = INT32_MAX,
};

JoinTable join_table_new(const JoinPlan *plan, size_t memory)
{
	memory = size_within(memory, OFFSET_MASK);
	return (JoinTable){.plan = plan,
	                   .link_size = allows_repeats(plan) ? sizeof(uint64_t) : 0,
	                   .memory = memory,
	                   .store = pages_reserve(memory),
	                   .first_repeat = UINT64_MAX};
}

void join_table_free(JoinTable *table)
{
	pages_unmap(table->store, table->memory);
	pages_unmap((void *)table->slots, table->slot_count * sizeof *table->slots);
	free(table->chunks);
	table->store = NULL;
	table->slots = NULL;
	table->chunks = NULL;
}

ALWAYS_INLINE TableRow row_at(const char *row)
{
	size_t key_size = (unsigned char)row[0], value_size = (unsigned char)row[1];
	const char *key = row + SHORT_HEAD;
	if (UNLIKELY(key_size >= NO_ROW)) {
		if (key_size == NO_ROW)
			return (TableRow){.value = {key, 0}};
		key_size = (size_t)load_little(key);
		value_size = (size_t)load_little(key + 8);
		key = row + LONG_HEAD;
	}
	return (TableRow){{key, key_size}, {key + key_size, value_size}};
}

TableRow join_table_take(const JoinTable *table, Span *packed)
{
	const TableRow row = row_at(packed->data + table->link_size);
	*packed = span_between(span_end(row.value), span_end(*packed));
	return row;
}

ALWAYS_INLINE char *write_value(char *to, const Choice *choice, const Choice *end, const Grid *grid,
                                size_t row)
{
	const size_t width = grid_width(grid, row);
	for (; choice < end; choice++) {
		const Range range = choice->selector.fields;
		if (!choice->is_tables || range.first >= width)
			continue;
		Span text = grid_fields(grid, row, range.first, min_size(range.end, width));
		if (UNLIKELY(choice->selector.characters.end > 0))
			text = chosen_characters(&choice->selector, text);
		to = copy_padded(to, text);
		*to++ = '\t';
	}
	return to;
}

static char *make_long(char *row, size_t key_size, size_t value_size)
{
	memmove(row + LONG_HEAD, row + SHORT_HEAD, key_size + value_size);
	row[0] = (char)LONG_ROW;
	store_little(row + SHORT_HEAD, key_size);
	store_little(row + SHORT_HEAD + 8, value_size);
	return row + LONG_HEAD + key_size + value_size;
}

static void pack_gap(const JoinTable *table, size_t lines, Buffer *to)
{
	for (size_t i = 0; i < lines; i++) {
		buffer_room(to, table->link_size + SHORT_HEAD)[table->link_size] = (char)NO_ROW;
		to->size += table->link_size + SHORT_HEAD;
	}
}

void join_table_pack(const JoinTable *table, KeyedRows *rows, const Side *side, Buffer *to)
{
	const Choice *const choices = table->plan->choices;
	const size_t choice_count = table->plan->choice_count, link_size = table->link_size;
	const Grid grid = rows->grid;
	size_t next = 0, copies = 0;
	for (size_t i = 0; i < choice_count; i++)
		copies += choices[i].is_tables;
	while (keyed_next(rows, side))
		for (size_t i = 0; i < rows->count; i++, next++) {
			if (UNLIKELY(next < rows->rows[i])) {
				pack_gap(table, rows->rows[i] - next, to);
				next = rows->rows[i];
			}
			const Span key = rows->keys[i];
			const size_t most = key.size + copies * (grid_line(&grid, next).size + 1);
			char *row = buffer_room(to, link_size + LONG_HEAD + most) + link_size;
			char *value = copy_padded(row + SHORT_HEAD, key);
			char *end =
				write_value(value, choices, choices + choice_count, &grid, next);
			const size_t value_size = (size_t)(end - value);
			row[0] = (char)key.size;
			row[1] = (char)value_size;
			if (UNLIKELY(key.size >= NO_ROW || value_size > UINT8_MAX))
				end = make_long(row, key.size, value_size);
			buffer_end_at(to, end);
		}
}

static size_t slots_for(size_t rows)
{
	return 2 * rows + KIB / 16;
}

char *join_table_claim(JoinTable *table, size_t size, size_t rows, Place place)
{
	rows += table->row_count;
	/* Ordering a chain takes an array of its links, and qsort may take another. */
	const uint64_t words = slots_for(rows) + (table->plan->takes_many ? 2 * (uint64_t)rows : 0);
	if (rows > MOST_ROWS || table->size + size + 8 * words > table->memory)
		return NULL;
	char *room = table->store + table->size;
	table->chunks =
		grow(table->chunks, &table->chunk_capacity, table->chunk_count + 1, sizeof(Chunk));
	table->chunks[table->chunk_count++] = (Chunk){room, size, place};
	table->size += size;
	table->row_count = rows;
	return room;
}

void join_table_fill(const JoinTable *table, char *room, Span packed)
{
	if (packed.size > 0)
		memcpy(room, packed.data, packed.size);
	pages_prepare(table->store, table->memory, (size_t)(room - table->store), packed.size);
}

ALWAYS_INLINE uint64_t hash_of(Span key)
{
	return hash_key(key, pack_key(key));
}

/* For a key near a chunk's end, past which another thread may be writing a link. */
static uint64_t hash_of_unpadded(Span key)
{
	char start[sizeof(PackedKey)] = {0};
	memcpy(start, key.data, min_size(key.size, sizeof start));
	return hash_key(key, pack_key((Span){start, key.size}));
}

ALWAYS_INLINE bool keys_equal(Span a, Span b)
{
	return LIKELY(a.size <= LONGEST_PACKED) ? packed_equal(pack_key(a), pack_key(b))
	                                        : span_equal(a, b);
}

ALWAYS_INLINE size_t home_of(const JoinTable *table, uint64_t hash)
{
	return (size_t)((hash >> 33) * table->slot_count >> 31);
}

ALWAYS_INLINE size_t slot_after(const JoinTable *table, size_t at)
{
	return at + 1 == table->slot_count ? 0 : at + 1;
}

ALWAYS_INLINE uint64_t tag_of(uint64_t hash)
{
	return hash << (OFFSET_BITS + 1);
}

ALWAYS_INLINE char *row_of(const JoinTable *table, uint64_t slot)
{
	return table->store + ((slot & OFFSET_MASK) - 1);
}

ALWAYS_INLINE uint64_t load_slot(const JoinTable *table, size_t at)
{
	return atomic_load_explicit(&table->slots[at], memory_order_acquire);
}

/* Moves on to a slot that is empty or has the hash's tag, and returns what it holds. */
ALWAYS_INLINE uint64_t seek_tag(const JoinTable *table, size_t *at, uint64_t hash)
{
	for (;; *at = slot_after(table, *at)) {
		const uint64_t slot = load_slot(table, *at);
		if ((slot ^ tag_of(hash)) < 2 * USED || !slot)
			return slot;
	}
}

/* The same for the key itself. While links are written, nothing past a key may be read. */
ALWAYS_INLINE uint64_t seek_key(const JoinTable *table, size_t *at, uint64_t hash, Span key,
                                bool is_indexing)
{
	for (;; *at = slot_after(table, *at)) {
		const uint64_t slot = seek_tag(table, at, hash);
		if (!slot)
			return slot;
		const Span other = row_at(row_of(table, slot)).key;
		if (LIKELY(is_indexing ? span_equal(key, other) : keys_equal(key, other)))
			return slot;
	}
}

static uint64_t slot_of_key(const JoinTable *table, Span key)
{
	size_t at = home_of(table, hash_of(key));
	return seek_key(table, &at, hash_of(key), key, false);
}

static void note_repeat(JoinTable *table, uint64_t offset)
{
	uint64_t known = table->first_repeat;
	while (offset < known &&
	       !atomic_compare_exchange_weak(&table->first_repeat, &known, offset))
		continue;
}

/* Of two rows that make no chain, the earlier keeps the slot, whichever thread comes first. */
ALWAYS_INLINE void insert(JoinTable *table, char *row, uint64_t hash)
{
	const uint64_t own = tag_of(hash) | (uint64_t)(row - table->store + 1);
	const Span key = row_at(row).key;
	for (size_t at = home_of(table, hash);;) {
		uint64_t slot = seek_key(table, &at, hash, key, true);
		if (table->link_size > 0) {
			store_little(row - sizeof slot, slot);
		} else if (UNLIKELY(slot)) {
			note_repeat(table, ((slot > own ? slot : own) & OFFSET_MASK) - 1);
			if (slot < own)
				return;
		}
		if (LIKELY(atomic_compare_exchange_strong(&table->slots[at], &slot, own)))
			return;
	}
}

static void index_chunk(void *context, size_t worker, size_t number)
{
	JoinTable *table = context;
	const Chunk chunk = table->chunks[number];
	const size_t key_count = table->plan->table.key_count;
	char *rows[AHEAD];
	uint64_t hashes[AHEAD];
	size_t count = 0;
	(void)worker;
	for (size_t at = 0; at < chunk.size;) {
		char *start = chunk.start + at + table->link_size;
		const TableRow row = row_at(start);
		at = (size_t)(span_end(row.value) - chunk.start);
		if ((unsigned char)*start == NO_ROW || is_void_key(row.key, key_count))
			continue;
		const size_t i = count++ % AHEAD;
		if (count > AHEAD)
			insert(table, rows[i], hashes[i]);
		rows[i] = start;
		hashes[i] = LIKELY(at + sizeof(PackedKey) <= chunk.size)
		                    ? hash_of(row.key)
		                    : hash_of_unpadded(row.key);
		__builtin_prefetch((const void *)&table->slots[home_of(table, hashes[i])], 1);
	}
	for (size_t i = 0; i < min_size(count, AHEAD); i++)
		insert(table, rows[i], hashes[i]);
}

static size_t slot_jobs(const JoinTable *table)
{
	return (table->slot_count + SLOTS_PER_JOB - 1) / SLOTS_PER_JOB;
}

static Range slots_of_job(const JoinTable *table, size_t number)
{
	return (Range){number * SLOTS_PER_JOB,
	               min_size((number + 1) * SLOTS_PER_JOB, table->slot_count)};
}

/* A write first, and by one thread, so that each page is made just once. */
static void touch_slots(void *context, size_t worker, size_t number)
{
	JoinTable *table = context;
	const Range range = slots_of_job(table, number);
	(void)worker;
	for (size_t at = range.first; at < range.end; at += 4 * KIB / sizeof *table->slots)
		atomic_store_explicit(&table->slots[at], 0, memory_order_relaxed);
}

static uint64_t link_of(const char *row)
{
	return load_little(row - sizeof(uint64_t));
}

static int by_offset(const void *left, const void *right)
{
	const uint64_t *a = left, *b = right;
	return (*a > *b) - (*a < *b);
}

static void order_chains(void *context, size_t worker, size_t number)
{
	JoinTable *table = context;
	const Range range = slots_of_job(table, number);
	uint64_t *links = NULL;
	size_t capacity = 0;
	(void)worker;
	for (size_t at = range.first; at < range.end; at++) {
		if (at + AHEAD < range.end && load_slot(table, at + AHEAD))
			__builtin_prefetch(row_of(table, load_slot(table, at + AHEAD)) -
			                   sizeof *links);
		size_t count = 0;
		for (uint64_t link = load_slot(table, at); link;
		     link = link_of(row_of(table, link))) {
			links = grow(links, &capacity, count + 1, sizeof link);
			links[count++] = link;
		}
		if (count < 2)
			continue;
		qsort(links, count, sizeof *links, by_offset);
		for (size_t i = 0; i < count; i++)
			store_little(row_of(table, links[i]) - sizeof *links,
			             i + 1 < count ? links[i + 1] : 0);
		table->slots[at] = links[0];
	}
	free(links);
}

static Place place_of(const JoinTable *table, const char *row)
{
	const Chunk *chunk = table->chunks;
	while (chunk->start + chunk->size <= row)
		chunk++;
	Place place = chunk->place;
	for (Span before = span_between(chunk->start, row); before.size > 0; place++)
		(void)join_table_take(table, &before);
	return place;
}

Repeat join_table_index(JoinTable *table)
{
	table->slot_count = slots_for(table->row_count);
	table->slots = pages_map(table->slot_count * sizeof *table->slots);
	run_jobs(slot_jobs(table), thread_count(), touch_slots, table);
	run_jobs(table->chunk_count, thread_count(), index_chunk, table);
	if (table->plan->takes_many)
		run_jobs(slot_jobs(table), thread_count(), order_chains, table);
	if (table->first_repeat == UINT64_MAX)
		return (Repeat){0};
	const char *second = table->store + table->first_repeat;
	const Span key = row_at(second).key;
	return (Repeat){key, place_of(table, row_of(table, slot_of_key(table, key))),
	                place_of(table, second)};
}

ALWAYS_INLINE Match match_of(const JoinTable *table, uint64_t slot)
{
	return slot ? (Match){row_at(row_of(table, slot)).value, row_of(table, slot)} : (Match){0};
}

/* Each pass works on what the one before has fetched: slots, and then rows. */
ALWAYS_INLINE void find_some(const JoinTable *table, const Span *keys, size_t count, Match *matches)
{
	uint64_t hashes[FOUND_AT_ONCE];
	size_t places[FOUND_AT_ONCE];
	for (size_t i = 0; i < count; i++) {
		hashes[i] = hash_of(keys[i]);
		places[i] = home_of(table, hashes[i]);
		__builtin_prefetch((const void *)&table->slots[places[i]]);
	}
	for (size_t i = 0; i < count; i++) {
		const uint64_t slot = seek_tag(table, &places[i], hashes[i]);
		if (slot) {
			__builtin_prefetch(row_of(table, slot));
			__builtin_prefetch(row_of(table, slot) + ROW_FETCHED - 1);
		}
	}
	for (size_t i = 0; i < count; i++) {
		const uint64_t slot = seek_key(table, &places[i], hashes[i], keys[i], false);
		if (slot && !(slot & USED))
			atomic_store_explicit(&table->slots[places[i]], slot | USED,
			                      memory_order_relaxed);
		matches[i] = match_of(table, slot);
	}
}

void join_table_find(const JoinTable *table, const KeyedRows *rows, Match *matches)
{
	/* A copy stays in registers. */
	const JoinTable own = {
		.store = table->store, .slots = table->slots, .slot_count = table->slot_count};
	for (size_t i = 0; i < rows->count; i += FOUND_AT_ONCE)
		find_some(&own, rows->keys + i, min_size(rows->count - i, FOUND_AT_ONCE),
		          matches + i);
}

Match join_table_next(const JoinTable *table, Match match)
{
	return match_of(table, link_of(match.row));
}

bool join_table_is_used(const JoinTable *table, Span key)
{
	return slot_of_key(table, key) & USED;
}

typedef struct {
	const JoinTable *table;
	_Atomic uint64_t used;
} Census;

static void count_used(void *context, size_t worker, size_t number)
{
	Census *census = context;
	const JoinTable *table = census->table;
	const Range range = slots_of_job(table, number);
	_Atomic uint64_t *const slots = table->slots;
	uint64_t used = 0;
	(void)worker;
	for (size_t at = range.first; at < range.end; at++)
		used += atomic_load_explicit(&slots[at], memory_order_relaxed) >> OFFSET_BITS & 1;
	for (size_t at = range.first; at < range.end && table->link_size > 0; at++)
		for (uint64_t link = slots[at] & USED ? link_of(row_of(table, slots[at])) : 0; link;
		     link = link_of(row_of(table, link)))
			used++;
	census->used += used;
}

uint64_t join_table_count_used(const JoinTable *table)
{
	Census census = {table, 0};
	run_jobs(slot_jobs(table), thread_count(), count_used, &census);
	return census.used;
}
