#include "sort/standings.h"

#include "base/cpu.h"
#include "base/memory.h"
#include "base/packed.h"
#include "parallel/pool.h"
#include "sort/batch.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
	/* Rows whose slots are fetched before the first is read. */
	SIFT_ROWS = 64,
	SHARD_BITS = 2,
	SHARDS = 1 << SHARD_BITS,
	FIRST_SLOTS = 4,
	FIRST_HEAP = 4,
	/* Past this many, the slots grow only if keys repeat often enough to fill a top. */
	TRIAL_GROUPS = 32 * KIB / SHARDS,
	/* Groups that need more are seldom large enough to repay it. */
	MOST_MEMORY = 256 * MIB,
	/* If hardly any of so many rows lose, several times as many pass unseen. */
	TRIAL_ROWS = 512 * KIB,
	RESTING_ROWS = 4 * TRIAL_ROWS,
	LONGEST_MODEL = 127,
};

typedef struct Claim {
	PackedKey key;
	uint64_t hash;
	uint64_t prefix; /* of the record's inner key */
} Claim;

/* A slot's key is written before its bar, and never again, so sifting needs no lock. */
typedef struct {
	PackedKey key;
	_Atomic uint64_t bar; /* 0 in a free slot; else a prefix plus one must be below it */
	uint32_t heap;        /* where its best prefixes start, the worst of them first */
	uint32_t count;
} Slot;

/* One that is outgrown stays, as a thread may be reading it. Its bars are only too lenient. */
typedef struct Slots {
	Slot *items;
	size_t mask;
	struct Slots *older;
} Slots;

/* Blocks enter one shard after another, so several are entered at once. */
typedef struct {
	Slots *_Atomic slots;
	Turn turn; /* over the rest */
	size_t groups;
	uint64_t repeats; /* claims entered for a group that was known */
	Arena long_keys;
	char apart[CACHE_GAP];
} Shard;

struct Standings {
	const Order *order;
	uint64_t top;
	size_t memory;
	uint64_t *heaps;
	Shard shards[SHARDS];
	_Atomic size_t room; /* bytes that may still be taken */
	_Atomic size_t heaps_used;
	_Atomic uint64_t losers;

	pthread_mutex_t model_lock;
	_Atomic bool has_model;
	Buffer model;        /* some record's inner key */
	NumberColumn column; /* if its prefixes tell records apart with no model */

	size_t tried, passed; /* rows of this trial, under the first shard's turn */
	_Atomic size_t resting;
};

ALWAYS_INLINE uint64_t hash_of(PackedKey key)
{
	return UNLIKELY(is_long_key(key)) ? hash_bytes(long_key(key))
	                                  : hash_words(key.low, key.high);
}

ALWAYS_INLINE size_t shard_of(uint64_t hash)
{
	return (size_t)(hash >> (64 - SHARD_BITS));
}

/* The key's slot and its bar, or the free slot where it belongs and 0. */
ALWAYS_INLINE Slot *find(Slots slots, const Claim *claim, uint64_t *bar)
{
	for (size_t at = claim->hash & slots.mask;; at = (at + 1) & slots.mask) {
		Slot *slot = &slots.items[at];
		*bar = atomic_load_explicit(&slot->bar, memory_order_acquire);
		if (*bar == 0 || LIKELY(packed_equal(slot->key, claim->key)))
			return slot;
		if (is_long_key(claim->key) && slot->key.high == claim->key.high &&
		    span_equal(long_key(slot->key), long_key(claim->key)))
			return slot;
	}
}

static Span inner_key(const Order *order, const Grid *grid, size_t row, Buffer *key,
                      Span *cut_number)
{
	key->size = 0;
	buffer_room(key, 1);
	order_add_inner_key(order, grid, row, key, cut_number);
	return buffer_span(key);
}

static void choose_model(Standings *standings, const Grid *grid)
{
	pthread_mutex_lock(&standings->model_lock);
	if (!standings->has_model) {
		Buffer *model = &standings->model;
		const NumberColumn column = number_column(standings->order);
		uint64_t first, last;
		const bool is_distinct = number_prefix(column, grid, 0, &first) &&
		                         number_prefix(column, grid, grid->rows - 1, &last) &&
		                         (!(first & PREFIX_CONTINUES) || (first ^ last) >> 24);
		standings->column = is_distinct ? column : (NumberColumn){.field = SIZE_MAX};
		(void)inner_key(standings->order, grid, 0, model, NULL);
		model->size = min_size(model->size, LONGEST_MODEL);
		standings->has_model = true;
	}
	pthread_mutex_unlock(&standings->model_lock);
}

/* So that a shared start wastes no prefix: a byte for where the key leaves the model, then 6 more.
 */
static uint64_t prefix_beside(Span model, Span key)
{
	const size_t same = common_start(key, model);
	const Span rest = span_after(key, same);
	const bool is_less = same < model.size &&
	                     (rest.size == 0 || (uint8_t)rest.data[0] < (uint8_t)model.data[same]);
	return (uint64_t)(is_less ? same : 2 * (size_t)LONGEST_MODEL - same) << 56 |
	       key_prefix(rest.data, rest.size) >> 16 << 8 |
	       (rest.size < PREFIX_BYTES ? rest.size : PREFIX_CONTINUES);
}

NEVER_INLINE uint64_t encoded_prefix(const Standings *standings, const Grid *grid, size_t row,
                                     Contenders *into)
{
	const Span key = inner_key(standings->order, grid, row, &into->key, &into->cut_number);
	return standings->column.field == SIZE_MAX
	               ? prefix_beside(buffer_span(&standings->model), key)
	               : key_prefix(key.data, key.size);
}

ALWAYS_INLINE void make_claims(const Standings *standings, const Slots *shards, const Grid *indexed,
                               size_t first, size_t count, Claim *claims, Contenders *into)
{
	const Grid grid = *indexed;
	const NumberColumn column = standings->column;
	const size_t fields = standings->order->group_fields;
	for (size_t i = 0; i < count; i++) {
		const Span text = grid_key(&grid, first + i, fields);
		PackedKey key = pack_key(text);
		if (UNLIKELY(text.size > LONGEST_PACKED))
			key = refer_to_key(text);
		const uint64_t hash = hash_of(key);
		const Slots slots = shards[shard_of(hash)];
		__builtin_prefetch(&slots.items[hash & slots.mask]);
		__builtin_prefetch(&slots.items[(hash + 1) & slots.mask]);
		uint64_t prefix;
		if (!number_prefix(column, &grid, first + i, &prefix))
			prefix = encoded_prefix(standings, indexed, first + i, into);
		claims[i] = (Claim){key, hash, prefix};
	}
}

static void keep_contenders(const Slots *shards, const Claim *claims, size_t first, size_t count,
                            Contenders *into)
{
	uint32_t *const rows = into->rows;
	size_t kept = into->count;
	for (size_t i = 0; i < count; i++) {
		uint64_t bar;
		find(shards[shard_of(claims[i].hash)], &claims[i], &bar);
		rows[kept] = (uint32_t)(first + i);
		/* The 0 of an unknown group wraps round, and lets all pass. */
		kept += claims[i].prefix < bar - 1;
	}
	for (; into->count < kept; into->count++)
		into->claims[into->count] = claims[rows[into->count] - first];
}

ALWAYS_INLINE void sift_at(VectorLevel level, const Standings *standings, const Grid *grid,
                           Contenders *into)
{
	(void)level;
	Slots slots[SHARDS];
	for (size_t i = 0; i < SHARDS; i++)
		slots[i] = *standings->shards[i].slots;
	into->rows = grow(into->rows, &into->row_capacity, grid->rows, sizeof *into->rows);
	into->claims = grow(into->claims, &into->claim_capacity, 2 * grid->rows, sizeof(Claim));
	for (size_t first = 0; first < grid->rows; first += SIFT_ROWS) {
		const size_t count = min_size(SIFT_ROWS, grid->rows - first);
		Claim claims[SIFT_ROWS];
		make_claims(standings, slots, grid, first, count, claims, into);
		keep_contenders(slots, claims, first, count, into);
	}
	buffer_release(&into->key);
}

VOID_AT_EACH_LEVEL(sift, (const Standings *standings, const Grid *grid, Contenders *into),
                   standings, grid, into)

bool standings_sift(Standings *standings, const Grid *grid, Contenders *into)
{
	into->count = into->cut_number.size = 0;
	into->sifted = grid->rows;
	if (standings->resting > 0)
		return false;
	if (!standings->has_model)
		choose_model(standings, grid);
	sift(standings, grid, into);
	return true;
}

static bool take_room(Standings *standings, size_t bytes)
{
	size_t room = standings->room;
	while (bytes <= room &&
	       !atomic_compare_exchange_weak(&standings->room, &room, room - bytes))
		continue;
	return bytes <= room;
}

static Slots *slots_new(size_t count, Slots *older)
{
	Slots *slots = allocate(1, sizeof *slots);
	*slots = (Slots){pages_map(count * sizeof(Slot)), count - 1, older};
	return slots;
}

static bool grow_slots(Standings *standings, Shard *shard)
{
	Slots *old = shard->slots;
	const size_t count = 2 * (old->mask + 1);
	const bool pays = shard->groups < TRIAL_GROUPS ||
	                  shard->repeats / standings->top > shard->groups / 32;
	if (!pays || !take_room(standings, count * sizeof(Slot)))
		return false;
	Slots *slots = slots_new(count, old);
	for (const Slot *slot = old->items; slot <= old->items + old->mask; slot++) {
		uint64_t bar;
		if (slot->bar)
			memcpy(find(*slots, &(Claim){slot->key, hash_of(slot->key), 0}, &bar), slot,
			       sizeof *slot);
	}
	shard->slots = slots;
	return true;
}

/* NULL if there is no room. */
static Slot *add_group(Standings *standings, Shard *shard, const Claim *claim)
{
	if (2 * shard->groups > shard->slots->mask && !grow_slots(standings, shard))
		return NULL;
	/* An arena's chunks may be half empty. */
	if (is_long_key(claim->key) && !take_room(standings, 2 * long_key(claim->key).size))
		return NULL;
	uint64_t bar;
	Slot *slot = find(*shard->slots, claim, &bar);
	slot->key = claim->key;
	if (is_long_key(claim->key))
		slot->key.low = (uintptr_t)arena_copy(&shard->long_keys, long_key(claim->key)).data;
	atomic_store_explicit(&slot->bar, UINT64_MAX, memory_order_release);
	shard->groups++;
	return slot;
}

/* A heap moves whenever its count reaches a power of two, so a large top costs small groups little.
 */
static bool make_heap_room(Standings *standings, Slot *slot)
{
	const size_t count = slot->count;
	if (count > 0 && (count < FIRST_HEAP || (count & (count - 1))))
		return true;
	const size_t size = size_within(max_size(2 * count, FIRST_HEAP), standings->top);
	if (!take_room(standings, size * sizeof(uint64_t)))
		return false;
	const size_t start = atomic_fetch_add(&standings->heaps_used, size);
	uint64_t *heap = standings->heaps + start;
	for (size_t i = 0; i < count; i++)
		heap[i] = standings->heaps[slot->heap + i];
	slot->heap = (uint32_t)start;
	return true;
}

static void heap_add(uint64_t *heap, size_t count, uint64_t prefix)
{
	size_t at = count;
	for (; at > 0 && heap[(at - 1) / 2] < prefix; at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = prefix;
}

static void heap_replace_worst(uint64_t *heap, size_t count, uint64_t prefix)
{
	size_t at = 0;
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		child += child + 1 < count && heap[child + 1] > heap[child];
		if (heap[child] <= prefix)
			break;
		heap[at] = heap[child];
	}
	heap[at] = prefix;
}

static void enter_prefix(Standings *standings, Slot *slot, uint64_t prefix)
{
	const bool is_full = slot->count == standings->top;
	if (!is_full && !make_heap_room(standings, slot))
		return;
	uint64_t *heap = standings->heaps + slot->heap;
	if (!is_full)
		heap_add(heap, slot->count++, prefix);
	else if (prefix < heap[0])
		heap_replace_worst(heap, slot->count, prefix);
	else
		return;
	if (slot->count == standings->top)
		atomic_store_explicit(&slot->bar, prefix_limit(heap[0]) + 1, memory_order_release);
}

static void judge_trial(Standings *standings, const Contenders *contenders)
{
	if (standings->resting > 0) {
		standings->resting -= min_size(standings->resting, contenders->sifted);
		return;
	}
	standings->tried += contenders->sifted;
	standings->passed += contenders->count;
	if (standings->tried < TRIAL_ROWS)
		return;
	if (standings->passed > standings->tried - standings->tried / 16)
		standings->resting = RESTING_ROWS;
	standings->tried = standings->passed = 0;
}

static void enter_claims(Standings *standings, Shard *shard, const Claim *claims, size_t count)
{
	enum { AHEAD = 8 };
	uint64_t losers = 0;
	for (size_t i = 0; i < count; i++) {
		const Slots slots = *shard->slots;
		if (i + AHEAD + AHEAD < count) {
			__builtin_prefetch(
				&slots.items[claims[i + AHEAD + AHEAD].hash & slots.mask]);
			__builtin_prefetch(standings->heaps +
			                   slots.items[claims[i + AHEAD].hash & slots.mask].heap);
		}
		uint64_t bar;
		Slot *slot = find(slots, &claims[i], &bar);
		shard->repeats += bar != 0;
		if (bar == 0)
			slot = add_group(standings, shard, &claims[i]);
		if (!slot)
			continue;
		losers += slot->count == standings->top;
		enter_prefix(standings, slot, claims[i].prefix);
	}
	standings->losers += losers;
}

void standings_enter(Standings *standings, const Contenders *contenders, uint64_t number)
{
	Claim *const claims = contenders->claims;
	const size_t count = contenders->count;
	size_t ends[SHARDS + 1] = {count};
	for (size_t i = 0; i < count; i++)
		ends[shard_of(claims[i].hash) + 1]++;
	for (size_t i = 0; i < SHARDS; i++)
		ends[i + 1] += ends[i];
	for (size_t i = 0; i < count; i++)
		claims[ends[shard_of(claims[i].hash)]++] = claims[i];
	for (size_t i = 0, start = count; i < SHARDS; start = ends[i++]) {
		Shard *shard = &standings->shards[i];
		turn_wait(&shard->turn, number);
		if (i == 0)
			judge_trial(standings, contenders);
		if (ends[i] > start)
			enter_claims(standings, shard, claims + start, ends[i] - start);
		turn_pass(&shard->turn);
	}
}

uint64_t standings_losers(const Standings *standings)
{
	return standings->losers;
}

Standings *standings_new(const Order *order, uint64_t top, size_t memory)
{
	Standings *standings = allocate(1, sizeof *standings);
	*standings = (Standings){order, top, .model_lock = PTHREAD_MUTEX_INITIALIZER};
	standings->room = standings->memory = clamp_size(memory, KIB, MOST_MEMORY);
	for (size_t i = 0; i < SHARDS; i++)
		standings->shards[i] = (Shard){slots_new(FIRST_SLOTS, NULL), .turn = TURN_INIT};
	standings->heaps = pages_reserve(standings->memory);
	return standings;
}

static void shard_free(Shard *shard)
{
	for (Slots *slots = shard->slots, *older; slots; slots = older) {
		older = slots->older;
		pages_unmap(slots->items, (slots->mask + 1) * sizeof(Slot));
		free(slots);
	}
	arena_free(&shard->long_keys);
}

void standings_free(Standings *standings)
{
	for (size_t i = 0; i < SHARDS; i++)
		shard_free(&standings->shards[i]);
	pages_unmap(standings->heaps, standings->memory);
	buffer_free(&standings->model);
	free(standings);
}

void contenders_free(Contenders *contenders)
{
	free(contenders->rows);
	free(contenders->claims);
	buffer_free(&contenders->key);
}
