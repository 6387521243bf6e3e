/* The first regular expression that a key matches. */
#include "partition/partitioner.h"

#include "base/memory.h"
#include "regex/pattern.h"

typedef struct {
	Partitioner partitioner;
	const char *const *rules;
	size_t key_fields;
	Pattern **patterns[]; /* of each worker, compiled when it first runs */
} RulePartitioner;

static Pattern **patterns_of(RulePartitioner *self, size_t worker)
{
	const size_t count = self->partitioner.part_count - 1;
	if (!self->patterns[worker]) {
		self->patterns[worker] = (Pattern **)allocate(count, sizeof(Pattern *));
		for (size_t i = 0; i < count; i++)
			self->patterns[worker][i] = pattern_new(self->rules[i]);
	}
	return self->patterns[worker];
}

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)block;
	RulePartitioner *self = (RulePartitioner *)partitioner;
	Pattern **patterns = patterns_of(self, worker);
	Span previous = {0};
	uint32_t part = 0;
	for (size_t row = 0; row < grid->rows; row++) {
		const Span key = grid_key(grid, row, self->key_fields);
		if (row == 0 || !span_equal(key, previous)) {
			part = 0;
			while (part + 1 < partitioner->part_count &&
			       !pattern_matches(patterns[part], key))
				part++;
		}
		previous = key;
		parts[row] = part;
	}
}

Partitioner *rule_partitioner(const char *const *rules, size_t rule_count, size_t key_fields,
                              size_t workers)
{
	RulePartitioner *self = allocate(1, sizeof *self + workers * sizeof(Pattern **));
	self->partitioner = (Partitioner){rule_count + 1, assign};
	self->rules = rules;
	self->key_fields = key_fields;
	return &self->partitioner;
}
