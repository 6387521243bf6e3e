#include "aggregate/table.h"

#include "aggregate/records.h"

enum {
	FIRST_SLOTS = 4 * FOLD_ROWS,
	/* Up to here the slots fit a core's cache, and are kept sparse so that few probes collide.
	 */
	CACHED_SLOTS = 32 * KIB,
	MOST_GROUPS = 1 << 30,
};

static Span long_key(PackedKey key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the word holds an address */
	return (Span){(const char *)(uintptr_t)key.low, (uint32_t)key.high};
}

Span group_key(const Group *group, char room[PADDING + LONG_KEY])
{
	if (is_long_key(group->key))
		return long_key(group->key);
	store_little(room, group->key.low);
	store_little(room + 8, group->key.high);
	return (Span){room, (size_t)(group->key.high >> 56)};
}

Table table_new(size_t states_size, size_t memory)
{
	const size_t group_size = sizeof(Group) + states_size;
	return (Table){.group_size = group_size,
	               .memory = memory,
	               .groups_size = memory + (FOLD_ROWS + 1) * group_size};
}

/* A slot's place is the top of its hash, so growing moves the slots in their order. */
ALWAYS_INLINE size_t home_of(uint32_t hash, size_t slot_count)
{
	return (size_t)((uint64_t)hash * slot_count >> 32);
}

static void grow_slots(Table *table)
{
	const size_t count = max_size(FIRST_SLOTS, 2 * table->slot_count);
	uint64_t *slots = pages_map(count * sizeof *slots);
	for (size_t i = 0; i < table->slot_count; i++) {
		const uint64_t slot = table->slots[i];
		size_t at = home_of((uint32_t)(slot >> 32), count);
		while (slot && slots[at])
			at = (at + 1) & (count - 1);
		if (slot)
			slots[at] = slot;
	}
	pages_unmap(table->slots, table->slot_count * sizeof *slots);
	table->slots = slots;
	table->slot_count = count;
}

static bool needs_more_slots(const Table *table)
{
	return table->count * (table->slot_count < CACHED_SLOTS ? 16 : 2) >= table->slot_count;
}

bool table_is_full(const Table *table, size_t reserve)
{
	const size_t slots = table->slot_count * (needs_more_slots(table) ? 3 : 1);
	const size_t used = table->count * (table->group_size + reserve) +
	                    (slots > CACHED_SLOTS ? slots * sizeof(uint64_t) : 0);
	/* Finishing a group may copy its collections. */
	return used + table->store.values.held + 2 * table->store.collections.held >
	               table->memory ||
	       table->count > MOST_GROUPS;
}

static Group *add_group(Table *table, const Probe *probe, uint64_t base)
{
	Group *group = table_group(table, table->count++);
	group->key = probe->key;
	group->first_seen = base + probe->row;
	if (UNLIKELY(is_long_key(probe->key)))
		group->key.low =
			(uintptr_t)arena_copy(&table->store.values, long_key(probe->key)).data;
	return group;
}

static Group *find_slowly(Table *table, const Probe *probe, uint64_t base)
{
	for (size_t at = home_of(probe->hash, table->slot_count);;
	     at = (at + 1) & (table->slot_count - 1)) {
		const uint64_t slot = table->slots[at];
		if (slot == 0) {
			table->slots[at] = (uint64_t)probe->hash << 32 | (table->count + 1);
			return add_group(table, probe, base);
		}
		if (slot >> 32 != probe->hash)
			continue;
		Group *group = table_group(table, (uint32_t)slot - 1);
		if (group->key.high == probe->key.high &&
		    (is_long_key(probe->key)
		             ? span_equal(long_key(group->key), long_key(probe->key))
		             : group->key.low == probe->key.low))
			return group;
	}
}

/* The group that the first `width` slots point to for a hash, or else the first group. */
ALWAYS_INLINE uint32_t guess_group(const uint64_t *slots, size_t width, uint32_t hash)
{
	uint64_t found = 1;
	for (size_t i = width; i-- > 0;)
		found ^= (found ^ slots[i]) &
		         -(uint64_t)((slots[i] >> 32 == hash) & (slots[i] != 0));
	return (uint32_t)found - 1;
}

/* A table that fits the cache is sparse, so a key is nearly always in its first slot. */
static size_t guess_nearby(const Table *table, const Probe *probes, size_t count, char **states,
                           uint32_t *misses)
{
	const Table own = *table;
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		const uint32_t number =
			(uint32_t)own.slots[home_of(probes[i].hash, own.slot_count)];
		Group *guess = table_group(&own, number - (number != 0));
		states[i] = guess->states;
		if (UNLIKELY(!packed_equal(guess->key, probes[i].key) || number == 0))
			misses[miss_count++] = (uint32_t)i;
	}
	return miss_count;
}

/*
 * Loops that do nothing but load keep the most requests to memory in flight; a processor may
 * drop as many prefetches.
 */
static size_t guess_far_off(const Table *table, const Probe *probes, size_t count, char **states,
                            uint32_t *misses)
{
	enum { WIDTH = 3 };
	const Table own = *table;
	uint64_t homes[FOLD_ROWS][WIDTH];
	PackedKey keys[FOLD_ROWS];
	for (size_t i = 0; i < count; i++)
		memcpy(homes[i], &own.slots[home_of(probes[i].hash, own.slot_count)],
		       sizeof homes[i]);
	for (size_t i = 0; i < count; i++)
		states[i] = table_group(&own, guess_group(homes[i], WIDTH, probes[i].hash))->states;
	for (size_t i = 0; i < count; i++)
		memcpy(&keys[i], states[i] - sizeof(Group), sizeof keys[i]);
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		misses[miss_count] = (uint32_t)i;
		miss_count += !packed_equal(keys[i], probes[i].key);
		if (UNLIKELY(is_long_key(keys[i])))
			__builtin_prefetch(long_key(keys[i]).data);
	}
	return miss_count;
}

/* Guesses every group without a branch that waits for memory, then searches for the wrong ones. */
void table_find(Table *table, const Probe *probes, size_t count, uint64_t base, char **states)
{
	uint32_t misses[FOLD_ROWS];
	if (!table->groups)
		table->groups = pages_map(table->groups_size);
	if (needs_more_slots(table))
		grow_slots(table);
	const size_t miss_count = (table->slot_count > CACHED_SLOTS ? guess_far_off : guess_nearby)(
		table, probes, count, states, misses);
	for (size_t i = 0; i < miss_count; i++)
		states[misses[i]] = find_slowly(table, &probes[misses[i]], base)->states;
}

void table_seal(Table *table)
{
	pages_unmap(table->slots, table->slot_count * sizeof *table->slots);
	table->slots = NULL;
	table->slot_count = 0;
}

void table_clear(Table *table)
{
	table_seal(table);
	pages_unmap(table->groups, table->groups_size);
	table->groups = NULL;
	table->count = 0;
	arena_free(&table->store.values);
	arena_free(&table->store.collections);
}
