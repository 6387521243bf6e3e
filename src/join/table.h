/*
 * The table in memory. Its rows lie end to end, in their order, each as a key and a value: the
 * fields that will be printed, with a tab after each. Threads add blocks of rows, then index them
 * together, then look keys up.
 */
#ifndef MR_JOIN_TABLE_H
#define MR_JOIN_TABLE_H

#include "join/side.h"

typedef struct {
	Span key; /* null for a line that was empty or bad */
	Span value;
} TableRow;

/* The rows of one block, one for each line. */
typedef struct {
	char *start;
	size_t size;
	Place place;
} Chunk;

typedef struct {
	const JoinPlan *plan;
	size_t link_size; /* before each row, if the rows of a key make a chain */
	size_t memory;
	char *store;
	size_t size;
	size_t row_count;
	Chunk *chunks;
	size_t chunk_count;
	size_t chunk_capacity;
	_Atomic uint64_t *slots;
	size_t slot_count;
	_Atomic uint64_t first_repeat; /* the offset of the first row whose key came before */
} JoinTable;

JoinTable join_table_new(const JoinPlan *plan, size_t memory);
void join_table_free(JoinTable *table);

/* Packs a whole block, after keyed_begin. */
void join_table_pack(const JoinTable *table, KeyedRows *rows, const Side *side, Buffer *to);
/* Room for a packed block, or NULL if memory is short. Call for blocks in order. */
char *join_table_claim(JoinTable *table, size_t size, size_t rows, Place place);
/* Threads may do this at once. */
void join_table_fill(const JoinTable *table, char *room, Span packed);
/* Removes the first of some packed rows. */
TableRow join_table_take(const JoinTable *table, Span *packed);

/* A key that came twice. */
typedef struct {
	Span key;
	Place first, second; /* 0 if none did */
} Repeat;

/* Call once all rows are in. Returns the earliest repeat, unless the plan allows repeats. */
Repeat join_table_index(JoinTable *table);

/* A key's first row. */
typedef struct {
	Span value;      /* null if there is none */
	const char *row; /* for join_table_next */
} Match;

/* Looks a batch of keys up, and marks those that it finds as used. Threads may do this at once. */
void join_table_find(const JoinTable *table, const KeyedRows *rows, Match *matches);
/* Under --many: the key's next row. */
Match join_table_next(const JoinTable *table, Match match);

/* These are for when all keys have been looked up. */
bool join_table_is_used(const JoinTable *table, Span key);
uint64_t join_table_count_used(const JoinTable *table);

#endif
