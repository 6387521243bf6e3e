#include "partition/keyed.h"

#include "base/message.h"
#include "parallel/pool.h"
#include "sys/limits.h"

enum { LONGEST_VARIABLE = 64 * KIB, LEAST_KEY_MEMORY = 16 * MIB };

typedef struct {
	Partitioner partitioner;
	Names *keys;
	size_t key_fields;
	bool are_variables;
	size_t key_bytes;
	Turn turn;
} KeyedPartitioner;

static void check_new_key(KeyedPartitioner *self, const Block *block, Span key)
{
	self->key_bytes += key.size;
	if (self->keys->count > MOST_PARTS)
		fail_data("%s: more than %d different keys; share them out with -p N instead",
		          block_place(block, key.data), MOST_PARTS);
	if (self->key_bytes > max_size(settings.memory / 8, LEAST_KEY_MEMORY))
		fail_data("%s: the keys do not fit in memory; raise -S, or use -p N instead",
		          block_place(block, key.data));
	if (self->are_variables && (key.size > LONGEST_VARIABLE || span_has(key, '\0')))
		fail_data("%s: MR_KEY cannot hold a key with a NUL or over %d bytes; use -p N "
		          "instead",
		          block_place(block, key.data), LONGEST_VARIABLE);
}

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)worker;
	KeyedPartitioner *self = (KeyedPartitioner *)partitioner;
	turn_wait(&self->turn, block->number);
	for (size_t row = 0; row < grid->rows; row++) {
		const Span key = grid_key(grid, row, self->key_fields);
		const size_t known = self->keys->count;
		parts[row] = (uint32_t)names_add(self->keys, key);
		if (UNLIKELY(parts[row] == known))
			check_new_key(self, block, key);
	}
	turn_pass(&self->turn);
}

Partitioner *keyed_partitioner(Names *keys, size_t key_fields, bool are_variables)
{
	KeyedPartitioner *self = allocate(1, sizeof *self);
	*self = (KeyedPartitioner){.partitioner = {.part_count = MOST_PARTS, .assign = assign},
	                           .keys = keys,
	                           .key_fields = key_fields,
	                           .are_variables = are_variables,
	                           .turn = TURN_INIT};
	return &self->partitioner;
}
