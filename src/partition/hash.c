/* Hadoop's HashPartitioner of a Text key. */
#include "partition/partitioner.h"

#include "base/memory.h"
#include "hadoop/hash.h"

typedef struct {
	Partitioner partitioner;
	size_t key_fields;
	Divisor divisor;
} HashPartitioner;

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)worker;
	(void)block;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	for (size_t row = 0; row < grid->rows; row++)
		parts[row] = hadoop_part(hadoop_fold(1, grid_key(grid, row, self.key_fields)),
		                         self.divisor);
}

Partitioner *hash_partitioner(size_t part_count, size_t key_fields)
{
	HashPartitioner *self = allocate(1, sizeof *self);
	*self = (HashPartitioner){
		{part_count, assign}, key_fields, divisor_of((uint32_t)part_count)};
	return &self->partitioner;
}
