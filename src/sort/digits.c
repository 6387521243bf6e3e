#include "sort/digits.h"

#include "base/scan.h"

/* Enough loads in flight to hide the way to memory. */
enum { PREFETCH_AHEAD = 24 };

Digit digit_take(uint64_t *differing, uint32_t bits)
{
	Digit digit = {0};
	uint32_t left = bits;
	uint32_t widths[DIGIT_RUNS] = {0};
	for (size_t run = 0; run < DIGIT_RUNS && left > 0 && *differing; run++) {
		uint32_t low = 63 - (uint32_t)__builtin_clzll(*differing);
		widths[run] = 1;
		for (; widths[run] < left && low > 0 && (*differing >> (low - 1) & 1); low--)
			widths[run]++;
		*differing &= (UINT64_C(1) << low) - 1;
		digit.shifts[run] = low;
		left -= widths[run];
	}
	uint32_t below = 0;
	for (size_t run = DIGIT_RUNS; run-- > 0; below += widths[run]) {
		digit.shifts[run] -= below;
		digit.masks[run] = ((UINT32_C(1) << widths[run]) - 1) << below;
	}
	digit.buckets = (size_t)1 << below;
	return digit;
}

void digit_count(Digit digit, const Entry *entries, size_t count, uint32_t *counts)
{
	memset(counts, 0, digit.buckets * sizeof *counts);
	for (size_t i = 0; i < count; i++)
		counts[digit_of(&digit, entries[i].prefix)]++;
}

void digit_scatter(Digit digit, const Entry *entries, size_t count, uint32_t *places, Entry *to)
{
	for (size_t i = 0; i < count; i++)
		to[places[digit_of(&digit, entries[i].prefix)]++] = entries[i];
}

uint64_t differing_bits(const Entry *entries, size_t count, uint64_t model)
{
	uint64_t differing = 0;
	for (size_t i = 0; i < count; i++)
		differing |= entries[i].prefix ^ model;
	return differing;
}

size_t shared_bytes(Items items, const Entry *entries, size_t count, Span model, size_t depth)
{
	size_t shared = model.size - depth;
	for (size_t i = 0; i < count && shared >= PREFIX_BYTES; i++) {
		if (i + PREFETCH_AHEAD < count)
			__builtin_prefetch(item_start(items, &entries[i + PREFETCH_AHEAD]) + depth);
		const Span key = span_after(item_key(items, &entries[i]), depth);
		shared = min_size(shared, key.size);
		for (size_t at = 0; at < shared; at += 8) {
			const uint64_t unlike =
				load_little(key.data + at) ^ load_little(model.data + depth + at);
			if (unlike)
				shared = min_size(shared, at + lowest_bit(unlike) / 8);
		}
	}
	return shared >= PREFIX_BYTES ? shared : 0;
}

void load_prefixes(Items items, Entry *entries, size_t count, size_t depth)
{
	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_AHEAD < count)
			__builtin_prefetch(item_start(items, &entries[i + PREFETCH_AHEAD]) + depth);
		const Span key = item_key(items, &entries[i]);
		entries[i].prefix = key_prefix(key.data + depth, key.size - depth);
	}
}
