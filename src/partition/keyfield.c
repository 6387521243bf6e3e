/* Hadoop's KeyFieldBasedPartitioner, and the hashes of pairs. */
#include "partition/partitioner.h"

#include "base/memory.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "hadoop/comparator.h"
#include "hadoop/hash.h"
#include "hadoop/pairs.h"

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
		if (keydef_locate_in_key(&keys->items[i], key,
		                         pairs.is_on ? pairs.key_separator : '\t', &range))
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

/* Java's String.hashCode of valid UTF-8. */
static uint32_t hash_string(Span text)
{
	enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, HALF = 0x400 };
	uint32_t hash = 0;
	while (text.size > 0) {
		const uint32_t code = utf8_take(&text);
		if (code >= PLANE)
			hash = 31 * hash + HIGH_SURROGATE + (code - PLANE) / HALF;
		hash = 31 * hash + (code >= PLANE ? LOW_SURROGATE + code % HALF : code);
	}
	return hash;
}

static uint32_t hash_pair_key(const KeyDefs *keys, Span key, Buffer *room)
{
	if (keys->count == 0 && !pairs.hashes_strings)
		return hadoop_fold(1, key);
	if (!is_ascii(key))
		key = as_java_decodes(key, room);
	return keys->count > 0 ? hash_key(keys, key) : hash_string(key);
}

static void assign_pairs(Partitioner *partitioner, size_t worker, const Block *block,
                         const Grid *grid, uint32_t *parts)
{
	(void)worker;
	(void)block;
	const KeyFieldPartitioner self = *(const KeyFieldPartitioner *)partitioner;
	Buffer unpacked = {0}, decoded = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		const Span packed = grid_field(grid, row, 0);
		char *start = buffer_room(&unpacked, packed.size);
		const Span key = span_between(start, unpack_key(start, packed));
		parts[row] = hadoop_part(hash_pair_key(&self.keys, key, &decoded), self.divisor);
	}
	buffer_free(&unpacked);
	buffer_free(&decoded);
}

Partitioner *pair_partitioner(size_t part_count, KeyDefs keys)
{
	Partitioner *partitioner = keyfield_partitioner(part_count, keys, 1);
	partitioner->assign = assign_pairs;
	return partitioner;
}
