#include "partition/partitioner.h"

#include "base/message.h"
#include "parallel/pool.h"
#include "regex/pattern.h"
#include "sys/limits.h"

enum { LONGEST_VARIABLE = 64 * KIB, LEAST_KEY_MEMORY = 16 * MIB };

typedef struct {
	Partitioner partitioner;
	const char *const *rules;
	size_t key_fields;
	Pattern *patterns[]; /* a set for each worker, compiled when it first runs */
} RulePartitioner;

static void assign_by_rule(Partitioner *partitioner, size_t worker, const Block *block,
                           const Grid *grid, uint32_t *parts)
{
	(void)block;
	RulePartitioner *self = (RulePartitioner *)partitioner;
	const size_t count = partitioner->part_count - 1;
	Pattern **patterns = self->patterns + worker * count;
	for (size_t i = 0; i < count && !patterns[i]; i++)
		patterns[i] = pattern_new(self->rules[i]);
	Span previous = {0};
	uint32_t part = 0;
	for (size_t row = 0; row < grid->rows; row++) {
		const Span key = grid_key(grid, row, self->key_fields);
		if (row == 0 || !span_equal(key, previous)) {
			part = 0;
			while (part < count && !pattern_matches(patterns[part], key))
				part++;
		}
		previous = key;
		parts[row] = part;
	}
}

Partitioner *rule_partitioner(const char *const *rules, size_t rule_count, size_t key_fields)
{
	RulePartitioner *self =
		allocate(1, sizeof *self + thread_count() * rule_count * sizeof(Pattern *));
	self->partitioner = (Partitioner){.part_count = rule_count + 1, .assign = assign_by_rule};
	self->rules = rules;
	self->key_fields = key_fields;
	return &self->partitioner;
}

typedef struct {
	Partitioner partitioner;
	Names keys;
	size_t key_fields;
	bool are_variables;
	size_t key_bytes;
	Turn turn;
} KeyedPartitioner;

static void check_new_key(KeyedPartitioner *self, const Block *block, Span key)
{
	self->key_bytes += key.size;
	if (self->keys.count > MOST_PARTS)
		fail_data("%s: more than %d different keys; share them out with -p N instead",
		          block_place(block, key.data), MOST_PARTS);
	if (self->key_bytes > max_size(memory_budget() / 8, LEAST_KEY_MEMORY))
		fail_data("%s: the keys do not fit in memory; raise -S, or use -p N instead",
		          block_place(block, key.data));
	if (self->are_variables && (key.size > LONGEST_VARIABLE || span_has(key, '\0')))
		fail_data("%s: MR_KEY cannot hold a key with a NUL or over %d bytes; use -p N "
		          "instead",
		          block_place(block, key.data), LONGEST_VARIABLE);
}

static void assign_by_key(Partitioner *partitioner, size_t worker, const Block *block,
                          const Grid *grid, uint32_t *parts)
{
	(void)worker;
	KeyedPartitioner *self = (KeyedPartitioner *)partitioner;
	turn_wait(&self->turn, block->number);
	for (size_t row = 0; row < grid->rows; row++) {
		const Span key = grid_key(grid, row, self->key_fields);
		const size_t known = self->keys.count;
		parts[row] = (uint32_t)names_add(&self->keys, key);
		if (UNLIKELY(parts[row] == known))
			check_new_key(self, block, key);
	}
	turn_pass(&self->turn);
}

Partitioner *keyed_partitioner(size_t key_fields, bool are_variables)
{
	KeyedPartitioner *self = allocate(1, sizeof *self);
	*self = (KeyedPartitioner){.partitioner = {.part_count = MOST_PARTS,
	                                           .assign = assign_by_key,
	                                           .keys = &self->keys},
	                           .key_fields = key_fields,
	                           .are_variables = are_variables,
	                           .turn = TURN_INIT};
	return &self->partitioner;
}

typedef struct {
	Partitioner partitioner;
	Turn turn; /* so that the error is the first in the input */
} TaggedPartitioner;

static bool read_tag(Span tag, size_t part_count, uint32_t *part)
{
	uint32_t number = 0;
	for (size_t i = 0; i < tag.size; i++) {
		if (!is_digit(tag.data[i]))
			return false;
		number = 10 * number + (uint32_t)(tag.data[i] - '0');
		if (number >= part_count)
			return false;
	}
	*part = number;
	return tag.size > 0;
}

static void assign_by_tag(Partitioner *partitioner, size_t worker, const Block *block,
                          const Grid *grid, uint32_t *parts)
{
	(void)worker;
	TaggedPartitioner *self = (TaggedPartitioner *)partitioner;
	const size_t count = partitioner->part_count;
	size_t row = 0;
	while (row < grid->rows && read_tag(grid_field(grid, row, 0), count, &parts[row]))
		row++;
	turn_wait(&self->turn, block->number);
	if (row < grid->rows) {
		const Span tag = grid_field(grid, row, 0);
		fail_data("%s: '%s' is not a part from 0 to %zu; --tagged reads PART<tab>record",
		          block_place(block, tag.data), excerpt(tag), count - 1);
	}
	turn_pass(&self->turn);
}

Partitioner *tagged_partitioner(size_t part_count)
{
	TaggedPartitioner *self = allocate(1, sizeof *self);
	*self = (TaggedPartitioner){
		{.part_count = part_count, .assign = assign_by_tag, .removes_tags = true},
		TURN_INIT};
	return &self->partitioner;
}
