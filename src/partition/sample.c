/*
 * One key is taken from each stretch of `stride` records, at a scrambled place, so that neither
 * sorted nor periodic input misleads. A full sample drops one key of each pair and doubles the
 * stride.
 */
#include "partition/sample.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
	KEYS_PER_PART = 1024,
	FEWEST_KEYS = 64 * KIB,
	MOST_KEYS = 512 * KIB,
	MOST_BYTES = 16 * MIB,
	/* The start of a key is as sound a cut as all of it. */
	LONGEST_KEY = 4 * KIB,
};

typedef struct {
	const Order *order;
	Buffer bytes; /* the keys, end to end */
	Span *keys;   /* only their sizes, until the sample is whole */
	size_t count;
	size_t limit;
	uint64_t stride; /* a power of 2 */
	uint64_t seen;
	Grid grid;
} Sample;

static uint64_t scramble(uint64_t number)
{
	const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
	return fold_product(fold_product(number + odd, odd), odd);
}

static uint64_t next_wanted(const Sample *sample)
{
	const uint64_t start = sample->count * sample->stride;
	return start + (scramble(start) & (sample->stride - 1));
}

static void halve(Sample *sample)
{
	const char *from = sample->bytes.data;
	sample->bytes.size = 0;
	for (size_t i = 0; i < sample->count; i += 2) {
		const size_t sizes[] = {sample->keys[i].size, sample->keys[i + 1].size};
		const size_t kept = scramble(~(i * sample->stride + sample->stride)) & 1;
		memmove(sample->bytes.data + sample->bytes.size, from + kept * sizes[0],
		        sizes[kept]);
		sample->bytes.size += sizes[kept];
		sample->keys[i / 2].size = sizes[kept];
		from += sizes[0] + sizes[1];
	}
	sample->count /= 2;
	sample->stride *= 2;
}

static void take_key(Sample *sample, size_t row)
{
	const size_t start = sample->bytes.size;
	order_add_key(sample->order, &sample->grid, row, &sample->bytes);
	const size_t size = min_size(sample->bytes.size - start, LONGEST_KEY);
	sample->bytes.size = start + size;
	sample->keys[sample->count++].size = size;
	if (sample->count % 2 == 0 &&
	    (sample->count == sample->limit || sample->bytes.size > MOST_BYTES))
		halve(sample);
}

static void take_block(Sample *sample, const Block *block)
{
	const uint64_t first = sample->seen;
	sample->seen += block->lines;
	if (next_wanted(sample) < sample->seen)
		grid_index(&sample->grid, block->text, '\t');
	for (uint64_t wanted; (wanted = next_wanted(sample)) < sample->seen;)
		take_key(sample, (size_t)(wanted - first));
}

static int compare_keys(const void *a, const void *b)
{
	return span_compare(*(const Span *)a, *(const Span *)b);
}

static void sort_keys(Sample *sample)
{
	const char *at = buffer_span(&sample->bytes).data;
	for (size_t i = 0; i < sample->count; i++) {
		sample->keys[i].data = at;
		at += sample->keys[i].size;
	}
	qsort(sample->keys, sample->count, sizeof(Span), compare_keys);
}

/* The place after `start` and nearest `ideal` where the key changes; the count if there is none. */
static size_t nearest_change(const Sample *sample, size_t start, size_t ideal)
{
	const Span *keys = sample->keys;
	size_t below = ideal;
	size_t above = ideal;
	while (below > start && span_equal(keys[below - 1], keys[below]))
		below--;
	while (above < sample->count && span_equal(keys[above - 1], keys[above]))
		above++;
	return below > start && (above == sample->count || ideal - below < above - ideal) ? below
	                                                                                  : above;
}

/* Each part takes its share of what is left, so that a frequent key empties no part. */
static void choose_cuts(Cuts *cuts, const Sample *sample, size_t part_count)
{
	size_t start = 0;
	for (size_t left = part_count; left > 1 && start + 1 < sample->count; left--) {
		const size_t share = max_size((sample->count - start) / left, 1);
		start = nearest_change(sample, start, start + share);
		if (start < sample->count)
			cuts_add(cuts, sample->keys[start]);
	}
}

static void note_origin(Cuts *cuts, const Block *block, uint64_t copied)
{
	const Origin *last = cuts->origin_count ? &cuts->origins[cuts->origin_count - 1] : NULL;
	if (last && last->input == block->input)
		return;
	cuts->origins = reallocate(cuts->origins, cuts->origin_count + 1, sizeof(Origin));
	cuts->origins[cuts->origin_count++] = (Origin){block->input, copied, block->before};
}

void sample_cuts(Cuts *cuts, const Order *order, size_t part_count, Source *source, Sink *copy)
{
	const size_t limit = clamp_size(part_count * KEYS_PER_PART, FEWEST_KEYS, MOST_KEYS);
	Sample sample = {
		.order = order, .keys = allocate(limit, sizeof(Span)), .limit = limit, .stride = 1};
	Block block = {0};
	while (source->next(source, &block)) {
		note_origin(cuts, &block, sample.seen);
		take_block(&sample, &block);
		sink_write(copy, block.text);
	}
	sort_keys(&sample);
	choose_cuts(cuts, &sample, part_count);
	buffer_free(&block.store);
	buffer_free(&sample.bytes);
	grid_free(&sample.grid);
	free(sample.keys);
}
