/* Hadoop's KeyFieldBasedPartitioner. */
#include "partition/partitioner.h"

#include "base/memory.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "partition/hadoop.h"

typedef struct {
	Partitioner partitioner;
	KeyDefs keys;
	size_t key_fields;
	Divisor divisor;
} KeyFieldPartitioner;

/* How many bytes of a malformed sequence Java replaces by one U+FFFD. */
static size_t malformed_size(Span text)
{
	const unsigned char lead = (unsigned char)text.data[0];
	if (lead < 0xe0 || lead > 0xf4 || text.size < 2)
		return 1;
	/* Unlike Unicode's advice, an encoded surrogate counts as one sequence. */
	const unsigned char second = (unsigned char)text.data[1];
	const unsigned char lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	if (second < lowest || second > (lead == 0xf4 ? 0x8f : 0xbf))
		return 1;
	return text.size > 2 && (text.data[2] & 0xc0) == 0x80 ? 3 : 2;
}

/* The key once Java has decoded and encoded it; in `room` if that changes it. */
static Span as_java_decodes(Span key, Buffer *room)
{
	const char *kept = key.data;
	room->size = 0;
	for (Span rest = key; rest.size > 0;) {
		const Span start = rest;
		if (utf8_take(&rest) != UTF8_INVALID)
			continue;
		buffer_add(room, span_between(kept, start.data));
		utf8_add(room, 0xfffd);
		rest = span_after(start, malformed_size(start));
		kept = rest.data;
	}
	if (room->size == 0)
		return key;
	buffer_add(room, span_between(kept, span_end(key)));
	return buffer_span(room);
}

static uint32_t hash_key(const KeyDefs *keys, Span key)
{
	uint32_t hash = 0;
	Span range;
	for (size_t i = 0; i < keys->count; i++)
		if (keydef_locate_in_key(&keys->items[i], key, '\t', &range))
			hash = hadoop_fold(hash, range);
	return hash;
}

static void assign(Partitioner *partitioner, size_t worker, const Block *block, const Grid *grid,
                   uint32_t *parts)
{
	(void)worker;
	const KeyFieldPartitioner self = *(const KeyFieldPartitioner *)partitioner;
	const bool all_ascii = is_ascii(block->text);
	Buffer room = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		Span key = grid_key(grid, row, self.key_fields);
		if (!all_ascii && !is_ascii(key))
			key = as_java_decodes(key, &room);
		parts[row] = hadoop_part(hash_key(&self.keys, key), self.divisor);
	}
	buffer_free(&room);
}

Partitioner *keyfield_partitioner(size_t part_count, KeyDefs keys, size_t key_fields)
{
	KeyFieldPartitioner *self = allocate(1, sizeof *self);
	*self = (KeyFieldPartitioner){
		{part_count, assign}, keys, key_fields, divisor_of((uint32_t)part_count)};
	return &self->partitioner;
}
