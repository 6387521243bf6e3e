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
	const uint64_t words[] = {load_little((const char *)&group->key.low),
	                          load_little((const char *)&group->key.high)};
	memcpy(room, words, sizeof words);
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

/*
 * Three passes, so that no branch waits for memory: fetch the slots, guess each group from the
 * first two slots and fetch it, then confirm the guesses. Only the wrong ones are searched for.
 */
void table_find(Table *table, const Probe *probes, size_t count, uint64_t base, char **states)
{
	if (!table->groups)
		table->groups = pages_map(table->groups_size);
	if (needs_more_slots(table))
		grow_slots(table);
	const Table own = *table;
	for (size_t i = 0; i < count && own.slot_count > CACHED_SLOTS; i++)
		__builtin_prefetch(&own.slots[home_of(probes[i].hash, own.slot_count)]);
	for (size_t i = 0; i < count; i++) {
		const uint64_t *home = &own.slots[home_of(probes[i].hash, own.slot_count)];
		const uint64_t slot = home[home[0] >> 32 != probes[i].hash];
		const uint32_t number = ((uint32_t)slot - 1) &
		                        -(uint32_t)((slot >> 32 == probes[i].hash) & (slot != 0));
		states[i] = table_group(&own, number)->states;
		__builtin_prefetch(states[i] - sizeof(Group));
		__builtin_prefetch(states[i] + own.group_size - sizeof(Group) - 1);
	}
	uint32_t misses[FOLD_ROWS];
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		const Group *guess = (const Group *)(const void *)(states[i] - sizeof(Group));
		misses[miss_count] = (uint32_t)i;
		miss_count += !packed_equal(guess->key, probes[i].key) | (own.count == 0);
	}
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
