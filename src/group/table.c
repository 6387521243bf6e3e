#include "group/table.h"

#include "input/block.h"

enum {
	FIRST_SLOTS = 4 * FOLD_ROWS,
	/* Slots that fit a core's cache are kept sparse, so that few probes collide. */
	CACHED_SLOTS = 32 * KIB,
	MOST_GROUPS = 1 << 30,
	WORD = sizeof(uint64_t),
	HUGE_PAGE = 2 * MIB,
	/* From here on, small pages cost more to fault in and to find than a huge one to clear. */
	WORTH_HUGE_PAGE = 256 * KIB,
};

/* A slot can tell twice this, which leaves room for a last batch. */
#define MOST_GROUP_BYTES (UINT64_C(1) << 34)

/* Finishing a group may copy its collections, and a set may just have doubled. */
static size_t collection_copies(const Plan *plan)
{
	for (size_t i = 0; i < plan->slot_count; i++)
		if (plan->slots[i].accumulator->spills == SPILLS_BY_TEXT)
			return 3;
	return 2;
}

Table table_new(const Plan *plan, size_t extra, size_t memory)
{
	return (Table){.key_offset = plan->states_size + extra,
	               .memory = memory,
	               .collection_copies = collection_copies(plan)};
}

static bool is_worth_huge_pages(const Table *table, size_t bytes)
{
	return table->memory >= ROOMY_TABLE && bytes >= WORTH_HUGE_PAGE;
}

static size_t slots_size(const Table *table, size_t count)
{
	return max_size(count * WORD, is_worth_huge_pages(table, count * WORD / 2) ? HUGE_PAGE : 0);
}

/* Of two groups that want one slot, the older gets it: frequent keys tend to come early. */
static void grow_slots(Table *table)
{
	const size_t count = max_size(FIRST_SLOTS, 2 * table->slot_count);
	uint64_t *slots = pages_map(slots_size(table, count));
	for (size_t from = 0; from < table->slot_count; from += FIRST_SLOTS) {
		uint64_t taken[FIRST_SLOTS];
		size_t taken_count = 0;
		for (size_t i = from; i < from + FIRST_SLOTS; i++) {
			taken[taken_count] = table->slots[i];
			taken_count += table->slots[i] != 0;
		}
		/* Reading a fresh page before writing it would fault twice. */
		for (size_t i = 2 * from; i < 2 * (from + FIRST_SLOTS); i += FIRST_SLOTS / 2)
			__atomic_fetch_or(&slots[i], 0, __ATOMIC_RELAXED);
		for (size_t i = 0; i < taken_count; i++) {
			uint64_t slot = taken[i];
			size_t at = home_slot((uint32_t)(slot >> 32), count);
			for (; slots[at]; at = (at + 1) & (count - 1)) {
				const uint64_t other = slots[at];
				const bool is_older = (uint32_t)slot < (uint32_t)other;
				slots[at] = is_older ? slot : other;
				slot = is_older ? other : slot;
			}
			slots[at] = slot;
		}
	}
	pages_unmap(table->slots, slots_size(table, table->slot_count));
	table->slots = slots;
	table->slot_count = count;
}

static bool needs_more_slots(const Table *table)
{
	return table->count * (table->slot_count < CACHED_SLOTS ? 16 : 2) >= table->slot_count;
}

static size_t need_of_groups(const Table *table, size_t reserve)
{
	const size_t slots = table->slot_count * (needs_more_slots(table) ? 3 : 1);
	const size_t begun = table->memory >= ROOMY_TABLE ? 2 * HUGE_PAGE : 0;
	return begun + table->used + table->count * reserve +
	       (slots > CACHED_SLOTS ? slots * WORD : 0);
}

size_t table_need(const Table *table, size_t reserve)
{
	return need_of_groups(table, reserve) + table->store.values.held +
	       table->collection_copies * table->store.collections.held;
}

bool table_has_room(const Table *table, size_t reserve)
{
	return need_of_groups(table, reserve) <= table->memory && table->count <= MOST_GROUPS &&
	       (uint64_t)table->used <= MOST_GROUP_BYTES;
}

/* The groups move once to huge pages, and for a record that is longer than a block. */
static void reserve_groups(Table *table, size_t batch_bytes)
{
	const uint64_t most = table->memory < MOST_GROUP_BYTES ? table->memory : MOST_GROUP_BYTES;
	const size_t size = (size_t)most + first_group(table) + batch_bytes;
	table->has_huge_pages = is_worth_huge_pages(table, table->used);
	char *groups = table->has_huge_pages ? pages_map(size) : pages_reserve(size);
	if (table->groups) {
		memcpy(groups, table->groups, table->used);
	} else {
		store_little(groups + table->key_offset + WORD, UINT64_MAX);
		table->used = first_group(table);
	}
	pages_unmap(table->groups, table->reserved);
	table->groups = groups;
	table->reserved = size;
}

void table_prepare(Table *table, size_t key_bytes)
{
	const size_t batch_bytes = FOLD_ROWS * (first_group(table) + WORD) +
	                           max_size(key_bytes, LARGE_BLOCK) + PADDING;
	if (table->used + batch_bytes > table->reserved ||
	    table->has_huge_pages != is_worth_huge_pages(table, table->used))
		reserve_groups(table, batch_bytes);
	if (needs_more_slots(table))
		grow_slots(table);
}

ALWAYS_INLINE uint64_t differ_16(const char *a, const char *b, size_t at)
{
	return (load_little(a + at) ^ load_little(b + at)) |
	       (load_little(a + at + 8) ^ load_little(b + at + 8));
}

/* Three stretches, which may overlap, cover most keys with no branch on their size. */
ALWAYS_INLINE bool long_key_is(const char *stored, Span key)
{
	const size_t last = key.size - 16;
	if (UNLIKELY(last > 32))
		return memcmp(stored, key.data, key.size) == 0;
	return (differ_16(stored, key.data, 0) | differ_16(stored, key.data, last / 2) |
	        differ_16(stored, key.data, last)) == 0;
}

ALWAYS_INLINE bool has_key(const char *stored, PackedKey key)
{
	if (UNLIKELY(load_little(stored + WORD) != key.high))
		return false;
	return is_long_key(key) ? long_key_is(stored + sizeof key, long_key(key))
	                        : load_little(stored) == key.low;
}

ALWAYS_INLINE char *group_in(const Table *table, uint64_t slot)
{
	return table->groups + (size_t)(uint32_t)slot * WORD;
}

ALWAYS_INLINE void add_group(Table *table, const Probe *probe, uint64_t *slot)
{
	char *stored = table->groups + table->used + table->key_offset;
	*slot = (uint64_t)probe->hash << 32 | table->used / WORD;
	store_little(stored, probe->key.low);
	store_little(stored + WORD, probe->key.high);
	table->used += first_group(table);
	table->count++;
	if (is_long_key(probe->key)) {
		const Span key = long_key(probe->key);
		memcpy(stored + sizeof probe->key, key.data, key.size);
		table->used += (key.size + WORD - 1) / WORD * WORD;
	}
}

/* The key's slot, or the empty one where it belongs. */
ALWAYS_INLINE uint64_t *search(const Table *table, const Probe *probe)
{
	for (size_t at = home_slot(probe->hash, table->slot_count);;
	     at = (at + 1) & (table->slot_count - 1)) {
		uint64_t *slot = &table->slots[at];
		if (*slot == 0 || (*slot >> 32 == probe->hash &&
		                   has_key(group_in(table, *slot) + table->key_offset, probe->key)))
			return slot;
	}
}

/* In a sparse table, a key is nearly always in its first slot. */
static size_t guess_nearby(const Table *table, const Probe *probes, size_t count, char **groups,
                           uint32_t *misses)
{
	const Table own = *table;
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		groups[i] = group_in(&own, own.slots[home_slot(probes[i].hash, own.slot_count)]);
		if (UNLIKELY(!has_key(groups[i] + own.key_offset, probes[i].key)))
			misses[miss_count++] = (uint32_t)i;
	}
	return miss_count;
}

/* Takes the best of three slots with no branch, and asks for groups well before it reads them. */
static size_t guess_far_off(const Table *table, const Probe *probes, size_t count, char **groups,
                            uint32_t *misses)
{
	const Table own = *table;
	for (size_t i = 0; i < count; i++) {
		const uint32_t hash = probes[i].hash;
		const uint64_t *slots = &own.slots[home_slot(hash, own.slot_count)];
		uint64_t slot = slots[2] & -(uint64_t)(slots[2] >> 32 == hash);
		slot ^= (slot ^ slots[1]) & -(uint64_t)(slots[1] >> 32 == hash);
		slot ^= (slot ^ slots[0]) & -(uint64_t)(slots[0] >> 32 == hash);
		groups[i] = group_in(&own, slot);
		const size_t key_size =
			is_long_key(probes[i].key) ? (uint8_t)probes[i].key.high : 0;
		__builtin_prefetch(groups[i]);
		__builtin_prefetch(groups[i] + first_group(&own) + key_size - 1);
	}
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		misses[miss_count] = (uint32_t)i;
		miss_count += groups[i] == own.groups ||
		              !has_key(groups[i] + own.key_offset, probes[i].key);
	}
	return miss_count;
}

bool table_is_nearby(const Table *table)
{
	return table->slot_count <= CACHED_SLOTS && table->count <= CACHED_SLOTS / 8;
}

/* Guesses every group in loops that seldom wait for memory, and lists the wrong guesses. */
static size_t guess(const Table *table, const Probe *probes, size_t count, char **groups,
                    uint32_t *misses)
{
	return (table_is_nearby(table) ? guess_nearby : guess_far_off)(table, probes, count, groups,
	                                                               misses);
}

void table_find(Table *table, const Probe *probes, size_t count, char **groups)
{
	uint32_t misses[FOLD_ROWS];
	const size_t miss_count = guess(table, probes, count, groups, misses);
	Table own = *table;
	for (const uint32_t *miss = misses; miss < misses + miss_count; miss++) {
		uint64_t *slot = search(&own, &probes[*miss]);
		if (*slot == 0)
			add_group(&own, &probes[*miss], slot);
		groups[*miss] = group_in(&own, *slot);
	}
	table->used = own.used;
	table->count = own.count;
}

size_t table_find_known(Table *table, const Probe *probes, size_t count, bool admits, char **groups,
                        uint32_t *unknown)
{
	const size_t miss_count = guess(table, probes, count, groups, unknown);
	size_t unknown_count = 0;
	for (size_t i = 0; i < miss_count; i++) {
		const uint32_t miss = unknown[i];
		uint64_t *slot = search(table, &probes[miss]);
		groups[miss] = *slot ? group_in(table, *slot) : NULL;
		unknown[unknown_count] = miss;
		unknown_count += *slot == 0;
		if (admits && *slot == 0)
			add_group(table, &probes[miss], slot);
	}
	return unknown_count;
}

void table_seal(Table *table)
{
	pages_unmap(table->slots, slots_size(table, table->slot_count));
	table->slots = NULL;
	table->slot_count = 0;
}

void table_clear(Table *table)
{
	if (table->slots)
		memset(table->slots, 0, table->slot_count * sizeof *table->slots);
	pages_unmap(table->groups, table->reserved);
	table->groups = NULL;
	table->count = table->used = table->reserved = 0;
	store_free(&table->store);
}
