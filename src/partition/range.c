/* The range, between two cuts, that holds a key. */
#include "partition/partitioner.h"

#include "base/memory.h"
#include "parallel/pool.h"
#include "sort/order.h"

typedef struct {
	Partitioner partitioner;
	const Order *order;
	const Cuts *cuts;
	Turn warning;        /* so that the first line is the one named */
	uint64_t prefixes[]; /* of the cuts: most comparisons need no more */
} RangePartitioner;

static uint64_t prefix_of(Span padded)
{
	if (padded.size == 0)
		return 0;
	const uint64_t word = load_big(padded.data);
	return padded.size < 8 ? word & ~(UINT64_MAX >> (8 * padded.size)) : word;
}

static size_t cuts_up_to(const RangePartitioner *self, Span key)
{
	const uint64_t prefix = prefix_of(key);
	size_t passed = 0;
	for (size_t left = self->cuts->count; left > 0; left /= 2) {
		const size_t middle = passed + (left - 1) / 2;
		bool reaches = self->prefixes[middle] < prefix;
		if (UNLIKELY(self->prefixes[middle] == prefix))
			reaches = span_compare(self->cuts->keys[middle], key) <= 0;
		passed += reaches * ((left + 1) / 2);
	}
	return passed;
}

/* A block of the sampled copy does not know its input. */
static void warn_at_origin(const Cuts *cuts, const Block *block, Span misread)
{
	Block placed = *block;
	const uint64_t line = block_line_at(block, misread.data);
	for (size_t i = 0; i < cuts->origin_count && cuts->origins[i].copied < line; i++)
		placed = (Block){.text = misread,
		                 .input = cuts->origins[i].input,
		                 .before = cuts->origins[i].skipped + line - 1 -
		                           cuts->origins[i].copied};
	warn_of_misread(&placed, misread);
}

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)worker;
	RangePartitioner *self = (RangePartitioner *)partitioner;
	const Order *order = self->order;
	Buffer encoded = {0};
	Span misread = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		encoded.size = 0;
		if (!order->is_plain)
			order_add_noted_key(order, grid, row, &encoded, &misread);
		const Span key = order->is_plain ? grid_key(grid, row, order->plain_fields)
		                                 : buffer_span(&encoded);
		parts[row] = (uint32_t)cuts_up_to(self, key);
	}
	buffer_free(&encoded);
	if (order->is_plain)
		return;
	turn_wait(&self->warning, block->number);
	if (misread.size > 0)
		warn_at_origin(self->cuts, block, misread);
	turn_pass(&self->warning);
}

Partitioner *range_partitioner(size_t part_count, const Order *order, const Cuts *cuts)
{
	RangePartitioner *self = allocate(1, sizeof *self + cuts->count * sizeof(uint64_t));
	self->partitioner = (Partitioner){part_count, assign};
	self->order = order;
	self->cuts = cuts;
	self->warning = TURN_INIT;
	for (size_t i = 0; i < cuts->count; i++)
		self->prefixes[i] = prefix_of(cuts->keys[i]);
	return &self->partitioner;
}
