#include "hadoop/partitioners.h"

#include "base/memory.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "hadoop/comparator.h"
#include "hadoop/java.h"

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

/* Divides any 31-bit number by a multiplication (Granlund and Montgomery, 1994). */
typedef struct {
	uint64_t inverse;
	uint32_t shift;
	uint32_t value;
} Divisor;

static Divisor divisor_of(uint32_t value)
{
	uint32_t bits = 0;
	while (UINT64_C(1) << bits < value)
		bits++;
	return (Divisor){(UINT64_C(1) << (31 + bits)) / value + 1, 31 + bits, value};
}

ALWAYS_INLINE uint32_t hadoop_part(uint32_t hash, Divisor parts)
{
	hash &= INT32_MAX;
	return hash - (uint32_t)(hash * parts.inverse >> parts.shift) * parts.value;
}

typedef struct {
	Partitioner partitioner;
	KeyDefs keys;
	size_t key_fields;
	char separator; /* between the fields that `keys` count */
	bool hashes_strings;
	Divisor divisor;
} HashPartitioner;

static uint32_t hash_keydefs(const HashPartitioner *self, Span key)
{
	uint32_t hash = 0;
	Span range;
	for (size_t i = 0; i < self->keys.count; i++)
		if (keydef_locate_in_key(&self->keys.items[i], key, self->separator, &range))
			hash = hadoop_fold(hash, range);
	return hash;
}

static void assign_by_keydefs(Partitioner *partitioner, size_t worker, const Block *block,
                              const Grid *grid, uint32_t *parts)
{
	(void)worker;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	const bool all_ascii = is_ascii(block->text);
	Buffer room = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		Span key = grid_key(grid, row, self.key_fields);
		if (!all_ascii && !is_ascii(key))
			key = java_recode(key, &room);
		parts[row] = hadoop_part(hash_keydefs(&self, key), self.divisor);
	}
	buffer_free(&room);
}

static uint32_t hash_pair_key(const HashPartitioner *self, Span key, Buffer *room)
{
	if (self->keys.count == 0 && !self->hashes_strings)
		return hadoop_fold(1, key);
	if (!is_ascii(key))
		key = java_recode(key, room);
	return self->keys.count > 0 ? hash_keydefs(self, key) : java_hash_string(key);
}

static void assign_pairs(Partitioner *partitioner, size_t worker, const Block *block,
                         const Grid *grid, uint32_t *parts)
{
	(void)worker;
	(void)block;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	Buffer unpacked = {0}, decoded = {0};
	for (size_t row = 0; row < grid->rows; row++) {
		const Span packed = grid_field(grid, row, 0);
		char *start = buffer_room(&unpacked, packed.size);
		const Span key = span_between(start, unpack_key(start, packed));
		parts[row] = hadoop_part(hash_pair_key(&self, key, &decoded), self.divisor);
	}
	buffer_free(&unpacked);
	buffer_free(&decoded);
}

static void assign_by_key(Partitioner *partitioner, size_t worker, const Block *block,
                          const Grid *grid, uint32_t *parts)
{
	(void)worker;
	(void)block;
	const HashPartitioner self = *(const HashPartitioner *)partitioner;
	for (size_t row = 0; row < grid->rows; row++)
		parts[row] = hadoop_part(hadoop_fold(1, grid_key(grid, row, self.key_fields)),
		                         self.divisor);
}

Partitioner *hash_partitioner(size_t part_count, KeyDefs keys, size_t key_fields,
                              const HadoopOptions *hadoop)
{
	HashPartitioner *self = allocate(1, sizeof *self);
	*self = (HashPartitioner){
		.partitioner = {.part_count = part_count,
	                        .assign = keys.count ? assign_by_keydefs : assign_by_key},
		.keys = keys,
		.key_fields = key_fields,
		.separator = '\t',
		.hashes_strings = hadoop->hashes_strings,
		.divisor = divisor_of((uint32_t)part_count)};
	if (hadoop->is_on) {
		self->partitioner.assign = assign_pairs;
		self->separator = hadoop->key_separator;
	}
	return &self->partitioner;
}
