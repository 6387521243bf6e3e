#include "sort/batch.h"

#include <stdlib.h>

ALWAYS_INLINE Entry entry_for(const char *text, size_t offset, size_t key_size, size_t body_size)
{
	return (Entry){key_prefix(text + offset, key_size),
	               (uint64_t)offset << OFFSET_SHIFT | key_size << SIZE_BITS | body_size};
}

/* Ends the item whose key was added to the store at `offset`. A plain key is a part of `body`. */
static void finish_item(Batch *batch, size_t offset, size_t key_size, Span body)
{
	Buffer *store = &batch->store;
	if (LIKELY(key_size < LONG_ITEM && body.size < LONG_ITEM)) {
		buffer_add_padded(store, body);
		batch->entries[batch->count++] =
			entry_for(store->data, offset, key_size, body.size);
		return;
	}
	const uint64_t sizes = (uint64_t)key_size << 32 | body.size;
	buffer_room(store, 8 + body.size);
	memmove(store->data + offset + 8, store->data + offset, store->size - offset);
	store_little(store->data + offset, sizes);
	store->size += 8;
	buffer_add(store, body);
	Entry *entry = &batch->entries[batch->count++];
	*entry = entry_for(store->data, offset + 8, LONG_ITEM, LONG_ITEM);
	entry->prefix = key_prefix(store->data + offset + 8, key_size);
}

static void use_store(Batch *batch)
{
	batch->items.text = batch->store.data;
	batch->text_size = batch->store.size;
}

/* Lines are their own items, unless one is too long for an entry. */
static bool fill_in_place(Batch *batch, size_t key_fields, Span lines, const Grid *indexed)
{
	const Grid grid = *indexed;
	Entry *entries = batch->entries;
	for (size_t row = 0; row < grid.rows; row++) {
		const Span line = grid_line(&grid, row);
		if (UNLIKELY(line.size + 1 >= LONG_ITEM))
			return false;
		entries[row] = entry_for(lines.data, (size_t)(line.data - lines.data),
		                         grid_key(&grid, row, key_fields).size, line.size + 1);
	}
	batch->items.text = lines.data;
	batch->text_size = lines.size;
	batch->count = grid.rows;
	return true;
}

void batch_fill(Batch *batch, const Order *order, Span lines, Grid *grid, const Span *cutoff)
{
	grid_index(grid, lines, order->separator);
	batch->entries = grow(batch->entries, &batch->capacity, grid->rows, sizeof(Entry));
	batch->items.is_plain = order->is_plain;
	batch->cut_number.size = 0;
	if (order->is_plain && !cutoff && fill_in_place(batch, order->plain_fields, lines, grid))
		return;
	Buffer *store = &batch->store;
	batch->count = store->size = 0;
	for (size_t row = 0; row < grid->rows; row++) {
		const size_t offset = store->size;
		order_add_noted_key(order, grid, row, store, &batch->cut_number);
		const Span key = span_after(buffer_span(store), offset);
		const Span line = grid_line(grid, row);
		const bool wanted = !cutoff || span_compare(key, *cutoff) < 0;
		if (order->is_plain || !wanted)
			store->size = offset;
		if (wanted)
			finish_item(batch, offset, key.size, (Span){line.data, line.size + 1});
	}
	use_store(batch);
}

void batch_add(Batch *batch, Span key, Span body)
{
	const size_t offset = batch->store.size;
	batch->entries = grow(batch->entries, &batch->capacity, batch->count + 1, sizeof(Entry));
	buffer_add(&batch->store, key);
	finish_item(batch, offset, key.size, body);
	use_store(batch);
}

size_t drop_repeats(Items items, Entry *entries, size_t count)
{
	size_t kept = 0;
	for (size_t i = 0; i < count; i++)
		if (kept == 0 ||
		    !span_equal(item_key(items, &entries[kept - 1]), item_key(items, &entries[i])))
			entries[kept++] = entries[i];
	return kept;
}

void batch_free(Batch *batch)
{
	free(batch->entries);
	buffer_free(&batch->store);
	*batch = (Batch){0};
}
