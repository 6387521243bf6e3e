#include "sort/piece.h"

/* Below this, clearing and adding up buckets costs more than moving entries one by one. */
enum { FEW_ENTRIES = 24 };

static void insertion_sort(Entry *entries, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		const Entry moved = entries[i];
		size_t at = i;
		for (; at > 0 && entries[at - 1].prefix > moved.prefix; at--)
			entries[at] = entries[at - 1];
		entries[at] = moved;
	}
}

static void sort_by_digit(PieceSorter *sorter, Digit digit, const Entry *from, size_t count,
                          Entry *to)
{
	digit_count(digit, from, count, sorter->counts);
	uint32_t place = 0;
	for (size_t bucket = 0; bucket < digit.buckets; bucket++) {
		const uint32_t size = sorter->counts[bucket];
		sorter->counts[bucket] = place;
		place += size;
	}
	digit_scatter(digit, from, count, sorter->counts, to);
}

/* Orders by the highest differing bits, the lower digit first; returns the bits left unsorted. */
static uint64_t sort_by_top_bits(PieceSorter *sorter, Entry *entries, size_t count,
                                 uint64_t differing)
{
	if (count <= FEW_ENTRIES) {
		insertion_sort(entries, count);
		return 0;
	}
	const uint32_t bits = (uint32_t)min_size(bit_length(count), MOST_DIGIT_BITS);
	const Digit high = digit_take(&differing, bits);
	if (differing)
		sort_by_digit(sorter, digit_take(&differing, bits), entries, count, sorter->spare);
	else
		memcpy(sorter->spare, entries, count * sizeof *entries);
	sort_by_digit(sorter, high, sorter->spare, count, entries);
	return differing;
}

/* NOLINTNEXTLINE(misc-no-recursion): only on runs of at most half the size */
void sort_piece(PieceSorter *sorter, Entry *entries, size_t count, size_t depth)
{
	while (count > 1) {
		const uint64_t differing = differing_bits(entries, count, entries->prefix);
		const bool continues = (differing | entries->prefix) & PREFIX_CONTINUES;
		if (!differing) {
			if (!continues)
				return;
			depth += PREFIX_BYTES;
			depth += shared_bytes(sorter->items, entries + 1, count - 1,
			                      item_key(sorter->items, entries), depth);
			load_prefixes(sorter->items, entries, count, depth);
			continue;
		}
		const uint64_t unsorted = sort_by_top_bits(sorter, entries, count, differing);
		if (!unsorted && !continues)
			return;
		Entry *largest = entries;
		size_t largest_count = 0;
		for (size_t start = 0, end = 1; start < count; start = end++) {
			while (end < count &&
			       !((entries[end].prefix ^ entries[start].prefix) & ~unsorted))
				end++;
			if (end - start > count / 2) {
				largest = entries + start;
				largest_count = end - start;
			} else if (end - start > 1) {
				sort_piece(sorter, entries + start, end - start, depth);
			}
		}
		entries = largest;
		count = largest_count;
	}
}
