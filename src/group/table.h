/*
 * A hash table of groups, looked up in batches. Groups lie end to end in the order that they came.
 * Each is its states, its packed key and, if the key is long, its bytes: one wait for memory
 * brings them all.
 */
#ifndef MR_GROUP_TABLE_H
#define MR_GROUP_TABLE_H

#include "aggregate/plan.h"
#include "base/packed.h"

/* With this much memory a table counts the huge pages that it has begun, and begins them early. */
enum { ROOMY_TABLE = 32 * MIB };

/* A long key is as refer_to_key gives it. */
typedef struct {
	PackedKey key;
	uint32_t hash;
	uint32_t row;
} Probe;

typedef struct {
	size_t key_offset; /* in a group */
	size_t memory;
	size_t collection_copies; /* what growing and finishing its collections can take */
	char *groups;             /* the first is a blank, which an empty slot leads to */
	size_t used, reserved;    /* bytes of `groups` */
	bool has_huge_pages;
	size_t count;
	uint64_t *slots; /* a hash above a group's offset in words, or 0 */
	size_t slot_count;
	Store store;
} Table;

ALWAYS_INLINE Probe probe_for(Span key, size_t row)
{
	if (key.size > LONGEST_PACKED)
		return (Probe){refer_to_key(key), (uint32_t)hash_bytes(key), (uint32_t)row};
	const PackedKey packed = pack_key(key);
	return (Probe){packed, (uint32_t)hash_words(packed.low, packed.high), (uint32_t)row};
}

/* A slot's place is the top of its hash, so growing moves the slots in their order. */
ALWAYS_INLINE size_t home_slot(uint32_t hash, size_t slot_count)
{
	return (size_t)((uint64_t)hash * slot_count >> 32);
}

/* Asks for a key's slots ahead of a search. The table has been prepared at some time. */
ALWAYS_INLINE void table_expect(const Table *table, uint32_t hash)
{
	const uint64_t *slots = &table->slots[home_slot(hash, table->slot_count)];
	__builtin_prefetch(slots);
	__builtin_prefetch(slots + 2);
}

/* Whether it is so small that asking ahead gains nothing. */
bool table_is_nearby(const Table *table);
/* Each group has `extra` zeroed bytes after its states, a multiple of 8. */
Table table_new(const Plan *plan, size_t extra, size_t memory);
/* Call before each batch, on a table that has room. Its keys take at most `key_bytes`. */
void table_prepare(Table *table, size_t key_bytes);
/* Finds or adds up to FOLD_ROWS groups. New ones lie past all the old. */
void table_find(Table *table, const Probe *probes, size_t count, char **groups);
/*
 * The same, but lists the places of the probes that were new, and returns their number. Those get
 * no group; their keys are added only if it `admits` them.
 */
size_t table_find_known(Table *table, const Probe *probes, size_t count, bool admits, char **groups,
                        uint32_t *unknown);
/* The memory that it needs, counting `reserve` more bytes for each group. */
size_t table_need(const Table *table, size_t reserve);
/* For more groups, whatever their states keep elsewhere. */
bool table_has_room(const Table *table, size_t reserve);
/* Frees what only finding needs. */
void table_seal(Table *table);
/* Frees the groups. Unless it is sealed, the table keeps its slots for as many again. */
void table_clear(Table *table);

/* Padded. */
static inline Span group_key(const Table *table, const char *group)
{
	const char *key = group + table->key_offset;
	const uint64_t high = load_little(key + 8);
	return high >> 56 == LONG_KEY ? (Span){key + sizeof(PackedKey), (uint32_t)high}
	                              : (Span){key, (size_t)(high >> 56)};
}

/* The inverse of group_key. */
static inline const char *group_of_key(const Table *table, Span key)
{
	return key.data - (key.size > LONGEST_PACKED ? sizeof(PackedKey) : 0) - table->key_offset;
}

/* Offsets in `groups`, which run from the first up to `used`. */
static inline size_t first_group(const Table *table)
{
	return table->key_offset + sizeof(PackedKey);
}
static inline size_t next_group(const Table *table, size_t offset)
{
	const size_t size = group_key(table, table->groups + offset).size;
	return offset + first_group(table) + (size > LONGEST_PACKED ? (size + 7) / 8 * 8 : 0);
}

#endif
