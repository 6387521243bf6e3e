#include "hadoop/keys.h"

#include "base/message.h"
#include "base/utf8.h"

#include <stdlib.h>

/* False if there are fewer fields. */
static bool find_field(Span text, size_t number, char separator, Span *field)
{
	for (; number > 1; number--) {
		if (!span_has(text, separator))
			return false;
		span_cut(&text, separator);
	}
	*field = span_cut(&text, separator);
	return true;
}

/* The bytes of a key that a KEYDEF takes; false if there are none. */
static bool locate_range(const KeyDef *key, Span text, char separator, Span *range)
{
	Span field;
	if (!find_field(text, key->first_field, separator, &field))
		return false;
	const size_t start = (size_t)(field.data - text.data) + key->first_byte - 1;
	size_t end = text.size;
	if (key->last_field && find_field(text, key->last_field, separator, &field))
		end = min_size(end, (size_t)(field.data - text.data) +
		                            (key->last_byte ? key->last_byte : field.size));
	if (start >= text.size)
		return false;
	*range = (Span){text.data + start, end > start ? end - start : 0};
	return true;
}

/* A missing range is less than any other. To Hadoop, what starts with a blank is no number. */
static void add_range(Buffer *to, const KeyDef *key, Span text, char separator)
{
	Span range;
	const bool is_found = locate_range(key, text, separator, &range);
	buffer_add_byte(to, (char)(is_found != ((key->flags & KEY_REVERSE) != 0)));
	if (!is_found)
		return;
	if ((key->flags & KEY_NUMERIC) && range.size > 0 && is_blank(range.data[0]))
		range.size = 0;
	encode_key_part(to, range, key->flags);
}

static void encode(const Order *order, Span packed, Buffer *to)
{
	char short_room[4 * KIB];
	char *room = packed.size <= sizeof short_room - PADDING
	                     ? short_room
	                     : allocate(packed.size + PADDING, 1);
	const Span text = span_between(room, unpack_key(room, packed));
	for (size_t i = 0; i < order->keys.count; i++)
		add_range(to, &order->keys.items[i], text, order->inner_separator);
	if (room != short_room)
		free(room);
}

Order order_of_pairs(KeyDefs keys, unsigned flags, char separator)
{
	if (keys.count == 0 && flags == 0)
		return order_by_fields(1);
	Order order = order_by_keys(keys, flags, '\t', INT32_MAX);
	for (size_t i = 0; i < order.keys.count; i++)
		if (order.keys.items[i].flags & ~(unsigned)(KEY_NUMERIC | KEY_REVERSE))
			fail_usage("with --hadoop a key takes only n and r");
	order.is_plain = false;
	order.encode = encode;
	order.inner_separator = separator;
	return order;
}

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
static Span java_recode(Span key, Buffer *room)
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

/* String.hashCode of valid UTF-8. */
static uint32_t java_hash_string(Span text)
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

/* Eight steps of hadoop_fold from 0: bytes are joined in pairs, then in fours, then all. */
ALWAYS_INLINE uint32_t fold_word(uint64_t word)
{
	const uint64_t even_bytes = UINT64_C(0x00ff00ff00ff00ff);
	const uint64_t even_pairs = UINT64_C(0x0000ffff0000ffff);
	/* Adding 128 makes the signed bytes unsigned; `excess` is what that adds to the result. */
	const uint32_t excess = 128U * (31 + 1) * (31 * 31 + 1) * (31 * 31 * 31 * 31 + 1);
	const uint64_t bytes = word ^ UINT64_C(0x8080808080808080);
	const uint64_t pairs = (bytes & even_bytes) * 31 + (bytes >> 8 & even_bytes);
	const uint64_t fours = (pairs & even_pairs) * 31 * 31 + (pairs >> 16 & even_pairs);
	return (uint32_t)fours * 31 * 31 * 31 * 31 + (uint32_t)(fours >> 32) - excess;
}

/* hash = 31 * hash + byte, for each signed byte of a padded span. */
ALWAYS_INLINE uint32_t hadoop_fold(uint32_t hash, Span bytes)
{
	/* Of 31, modulo 2^32. */
	static const uint32_t powers[] = {1,        31,        961,        29791,      923521,
	                                  28629151, 887503681, 1742810335, 2487512833U};
	if (bytes.size == 0)
		return hash;
	for (; bytes.size > 8; bytes = span_after(bytes, 8))
		hash = hash * powers[8] + fold_word(load_little(bytes.data));
	/* The shift puts zeros, which add nothing, before the last bytes. */
	return hash * powers[bytes.size] +
	       fold_word(load_little(bytes.data) << (64 - 8 * bytes.size));
}

typedef struct {
	Partitioner partitioner;
	KeyDefs keys;
	size_t key_fields;
	char separator; /* between the fields that `keys` count */
	bool is_packed;
	bool hashes_strings;
	uint64_t inverse; /* of the number of parts, as a fraction of 2^64, rounded up */
} HashPartitioner;

/* The remainder with no division: the quotient's fraction, rounded up, times the divisor. */
ALWAYS_INLINE uint32_t part_of(const HashPartitioner *self, uint32_t hash)
{
	const uint64_t fraction = ((hash & INT32_MAX) * self->inverse >> 32) + 1;
	return (uint32_t)(fraction * self->partitioner.part_count >> 32);
}

ALWAYS_INLINE uint32_t hash_key(const HashPartitioner *self, Span key)
{
	if (self->keys.count == 0)
		return self->hashes_strings ? java_hash_string(key) : hadoop_fold(1, key);
	uint32_t hash = 0;
	Span range;
	for (size_t i = 0; i < self->keys.count; i++)
		if (locate_range(&self->keys.items[i], key, self->separator, &range))
			hash = hadoop_fold(hash, range);
	return hash;
}

static void assign_in_any_way(Partitioner *partitioner, size_t worker, const Block *block,
                              const Grid *grid, uint32_t *parts)
{
	(void)worker;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	const bool recodes = (self.keys.count > 0 || self.hashes_strings) && !is_ascii(block->text);
	Buffer unpacked = {0}, recoded = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		Span key = grid_key(grid, row, self.key_fields);
		if (self.is_packed) {
			char *start = buffer_room(&unpacked, key.size);
			key = span_between(start, unpack_key(start, key));
		}
		if (recodes && !is_ascii(key))
			key = java_recode(key, &recoded);
		parts[row] = part_of(&self, hash_key(&self, key));
	}
	buffer_free(&unpacked);
	buffer_free(&recoded);
}

/* The usual case of the above. */
static void assign_by_key(Partitioner *partitioner, size_t worker, const Block *block,
                          const Grid *grid, uint32_t *parts)
{
	(void)worker;
	(void)block;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	for (size_t row = 0; row < grid->rows; row++)
		parts[row] = part_of(&self, hadoop_fold(1, grid_key(grid, row, self.key_fields)));
}

Partitioner *hash_partitioner(size_t part_count, KeyDefs keys, size_t key_fields,
                              const HadoopOptions *hadoop)
{
	HashPartitioner *self = allocate(1, sizeof *self);
	const bool is_usual = keys.count == 0 && !hadoop->is_on;
	*self = (HashPartitioner){
		.partitioner = {part_count, .assign = is_usual ? assign_by_key : assign_in_any_way},
		.keys = keys,
		.key_fields = hadoop->is_on ? 1 : key_fields,
		.separator = (char)(hadoop->is_on ? hadoop->key_separator : '\t'),
		.is_packed = hadoop->is_on,
		.hashes_strings = hadoop->hashes_strings,
		.inverse = UINT64_MAX / part_count + 1};
	return &self->partitioner;
}
