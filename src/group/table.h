/* A hash table of groups, kept in the order that they came and looked up in batches. */
#ifndef MR_GROUP_TABLE_H
#define MR_GROUP_TABLE_H

#include "aggregate/plan.h"
#include "base/packed.h"

enum { PROBES_AHEAD = 96 };

/* A long key is as refer_to_key gives it. */
typedef struct {
	PackedKey key;
	uint32_t hash;
	uint32_t row;
} Probe;

typedef struct {
	PackedKey key;
	uint64_t first_seen;
	char states[];
} Group;

typedef struct {
	size_t group_size;
	size_t memory;
	size_t collection_copies; /* what growing and finishing its collections can take */
	size_t long_key_bytes;
	char *groups;
	size_t groups_size;
	size_t count;
	uint64_t *slots; /* a hash above a group's number plus one, or 0 */
	size_t slot_count;
	Store store;
} Table;

/* Returns the whole hash; the probe keeps its low half. */
ALWAYS_INLINE uint64_t probe_for(Probe *probe, Span key, size_t row)
{
	PackedKey packed = pack_key(key);
	const uint64_t hash = hash_key(key, packed);
	if (UNLIKELY(key.size > LONGEST_PACKED))
		packed = refer_to_key(key);
	*probe = (Probe){packed, (uint32_t)hash, (uint32_t)row};
	return hash;
}

Table table_new(const Plan *plan, size_t memory);
/*
 * Finds or adds up to FOLD_ROWS groups in a table that is not full, and gives their states.
 * A new group was first seen at `base` plus its row. PROBES_AHEAD more probes are read, as a hint
 * of what comes next.
 */
void table_find(Table *table, const Probe *probes, size_t count, uint64_t base, char **states);
/* The memory that it needs, counting `reserve` more bytes for each group. */
size_t table_need(const Table *table, size_t reserve);
bool table_is_full(const Table *table, size_t reserve);
/* Frees what only table_find needs. */
void table_seal(Table *table);
/* Frees the groups. Unless it is sealed, the table keeps its slots for as many again. */
void table_clear(Table *table);

static inline Group *table_group(const Table *table, size_t number)
{
	return (Group *)(void *)(table->groups + number * table->group_size);
}

/* Padded; a short key is unpacked into `room`. */
Span group_key(const Group *group, char room[PADDING + LONG_KEY]);

#endif
