#include "partition/cuts.h"

#include "base/message.h"
#include "input/reader.h"

#include <stdlib.h>

typedef struct {
	Cuts *cuts;
	const Order *order;
	Buffer record;
	Buffer key;
	Grid grid;
} Reading;

void cuts_add(Cuts *cuts, Span key)
{
	cuts->keys = grow(cuts->keys, &cuts->capacity, cuts->count + 1, sizeof key);
	cuts->keys[cuts->count++] = arena_copy(&cuts->arena, key);
}

/* Whether sorting reads all of it, where it would take 1e6 or 1,000 for 1 and a word for 0. */
static bool is_number(Span text, bool general)
{
	char *digits = copy_text(span_trim(text));
	char *end;
	(void)strtold(digits, &end);
	const bool whole = end > digits && *end == '\0' &&
	                   (general || digits[strspn(digits, "-.0123456789")] == '\0');
	free(digits);
	return whole;
}

/* A line with no tab stands for the field of the only key, wherever that is in a record. */
static void make_record(Reading *reading, Span line)
{
	const KeyDefs *keys = &reading->order->keys;
	reading->record.size = 0;
	if (keys->count == 1 && keys->items->first_byte == 1 && !span_has(line, '\t') &&
	    keys->items->first_field <= MIB)
		for (size_t field = 1; field < keys->items->first_field; field++)
			buffer_add_byte(&reading->record, '\t');
	buffer_add(&reading->record, line);
	buffer_add_byte(&reading->record, '\n');
	grid_index(&reading->grid, buffer_span(&reading->record), '\t');
}

static void check_key(const KeyDef *key, const Grid *grid, const Block *block, Span line)
{
	const size_t needed =
		key->first_field == 1 ? 1 : max_size(key->first_field, key->last_field);
	const Span text = keydef_locate(key, grid, 0);
	if (grid_width(grid, 0) < needed || (key->first_byte > 1 && text.size == 0))
		fail_usage("%s: the cut '%s' is too short for the key in field %zu; write it like "
		           "a record, with each key in its place",
		           block_place(block, line.data), excerpt(line), key->first_field);
	Span rest = text;
	const Span first = span_cut(&rest, '\t');
	if ((key->flags & (KEY_NUMERIC | KEY_GENERAL)) &&
	    !is_number(first, key->flags & KEY_GENERAL))
		fail_usage("%s: '%s' is not a number as this key reads one; write it like -12.5",
		           block_place(block, line.data), excerpt(first));
}

static void take_cut(Reading *reading, const Block *block, Span line)
{
	Cuts *cuts = reading->cuts;
	const Order *order = reading->order;
	make_record(reading, line);
	for (size_t i = 0; i < order->keys.count; i++)
		check_key(&order->keys.items[i], &reading->grid, block, line);
	reading->key.size = 0;
	order_add_key(order, &reading->grid, 0, &reading->key);
	const Span key = buffer_span(&reading->key);
	if (cuts->count > 0 && span_compare(cuts->keys[cuts->count - 1], key) >= 0)
		fail_usage("%s: the cut '%s' does not sort after the one before it; numbers need "
		           "a key with n, as in -k1,1n",
		           block_place(block, line.data), excerpt(line));
	cuts_add(cuts, key);
}

static void take_file(Reading *reading, Input *input)
{
	Reader reader;
	Block block = {0};
	reader_open(&reader, input, NULL);
	while (reader.source.next(&reader.source, &block))
		for (Span rest = block.text; rest.size > 0;)
			take_cut(reading, &block, span_cut(&rest, '\n'));
	reader_close(&reader);
	buffer_free(&block.store);
}

void cuts_read(Cuts *cuts, const char *path, const Order *order, size_t part_count)
{
	Input input = {.path = path,
	               .name = path,
	               .dialect = dialect_of(NULL),
	               .decompressor = decompressor_for(span_of(path)),
	               .share_end = UINT64_MAX};
	Reading reading = {.cuts = cuts, .order = order};
	take_file(&reading, &input);
	buffer_free(&reading.record);
	buffer_free(&reading.key);
	grid_free(&reading.grid);
	if (cuts->count + 1 != part_count)
		fail_usage("%s: its cuts, one on each line, make -p %zu, not -p %zu", path,
		           cuts->count + 1, part_count);
}
