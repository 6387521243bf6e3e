#include "group/table.h"

enum {
	FIRST_SLOTS = 4 * FOLD_ROWS,
	/* Up to here the slots fit a core's cache, and are kept sparse so that few probes collide.
	 */
	CACHED_SLOTS = 32 * KIB,
	MOST_GROUPS = 1 << 30,
};

Span group_key(const Group *group, char room[PADDING + LONG_KEY])
{
	if (is_long_key(group->key))
		return long_key(group->key);
	store_little(room, group->key.low);
	store_little(room + 8, group->key.high);
	return (Span){room, (size_t)(group->key.high >> 56)};
}

/* Finishing a group may copy its collections, and a set may just have doubled. */
static size_t collection_copies(const Plan *plan)
{
	for (size_t i = 0; i < plan->slot_count; i++)
		if (plan->slots[i].accumulator->spills == SPILLS_BY_TEXT)
			return 3;
	return 2;
}

Table table_new(const Plan *plan, size_t memory)
{
	const size_t group_size = sizeof(Group) + plan->states_size;
	return (Table){.group_size = group_size,
	               .memory = memory,
	               .collection_copies = collection_copies(plan),
	               .groups_size = memory + (FOLD_ROWS + 1) * group_size};
}

/* A slot's place is the top of its hash, so growing moves the slots in their order. */
ALWAYS_INLINE size_t home_of(uint32_t hash, size_t slot_count)
{
	return (size_t)((uint64_t)hash * slot_count >> 32);
}

/* Of two groups that want one slot, the older gets it: frequent keys tend to come early. */
static void grow_slots(Table *table)
{
	const size_t count = max_size(FIRST_SLOTS, 2 * table->slot_count);
	uint64_t *slots = pages_map(count * sizeof *slots);
	for (size_t i = 0; i < table->slot_count; i++) {
		uint64_t slot = table->slots[i];
		for (size_t at = home_of((uint32_t)(slot >> 32), count); slot;
		     at = (at + 1) & (count - 1)) {
			const uint64_t other = slots[at];
			if ((uint32_t)slot - 1 < (uint32_t)other - 1) {
				slots[at] = slot;
				slot = other;
			}
		}
	}
	pages_unmap(table->slots, table->slot_count * sizeof *slots);
	table->slots = slots;
	table->slot_count = count;
}

static bool needs_more_slots(const Table *table)
{
	return table->count * (table->slot_count < CACHED_SLOTS ? 16 : 2) >= table->slot_count;
}

size_t table_need(const Table *table, size_t reserve)
{
	const size_t slots = table->slot_count * (needs_more_slots(table) ? 3 : 1);
	const size_t used = table->count * (table->group_size + reserve) +
	                    (slots > CACHED_SLOTS ? slots * sizeof(uint64_t) : 0);
	return used + table->store.values.held +
	       table->collection_copies * table->store.collections.held;
}

bool table_is_full(const Table *table, size_t reserve)
{
	return table_need(table, reserve) > table->memory || table->count > MOST_GROUPS;
}

static Group *add_group(Table *table, const Probe *probe, uint64_t base)
{
	Group *group = table_group(table, table->count++);
	group->key = probe->key;
	group->first_seen = base + probe->row;
	if (UNLIKELY(is_long_key(probe->key))) {
		const Span key = arena_copy(&table->store.values, long_key(probe->key));
		group->key.low = (uintptr_t)key.data;
		table->long_key_bytes += key.size;
	}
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

/* Asks for slots and for groups well before it reads them. The slots' padding ends a walk. */
static size_t guess_far_off(const Table *table, const Probe *probes, size_t count, char **states,
                            uint32_t *misses)
{
	const Table own = *table;
	for (size_t i = 0; i < count; i++) {
		__builtin_prefetch(
			&own.slots[home_of(probes[i + PROBES_AHEAD].hash, own.slot_count)]);
		const uint32_t hash = probes[i].hash;
		const uint64_t *slot = &own.slots[home_of(hash, own.slot_count)];
		while (UNLIKELY(*slot >> 32 != hash) && *slot)
			slot++;
		Group *guess = table_group(&own, (uint32_t)*slot - (*slot != 0));
		__builtin_prefetch(guess);
		states[i] = guess->states;
	}
	size_t miss_count = 0;
	for (size_t i = 0; i < count; i++) {
		const PackedKey key = ((const Group *)(states[i] - sizeof(Group)))->key;
		if (UNLIKELY(!packed_equal(key, probes[i].key))) {
			misses[miss_count++] = (uint32_t)i;
			if (is_long_key(key))
				__builtin_prefetch(long_key(key).data);
		}
	}
	return miss_count;
}

/* Guesses every group in loops that seldom wait for memory, then searches for the wrong ones. */
void table_find(Table *table, const Probe *probes, size_t count, uint64_t base, char **states)
{
	uint32_t misses[FOLD_ROWS];
	if (!table->groups)
		table->groups = pages_reserve(table->groups_size);
	if (needs_more_slots(table))
		grow_slots(table);
	const bool is_far_off = table->slot_count > CACHED_SLOTS && table->count > 0;
	const size_t miss_count =
		(is_far_off ? guess_far_off : guess_nearby)(table, probes, count, states, misses);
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
	if (table->slots)
		memset(table->slots, 0, table->slot_count * sizeof *table->slots);
	pages_unmap(table->groups, table->groups_size);
	table->groups = NULL;
	table->count = table->long_key_bytes = 0;
	store_free(&table->store);
}
