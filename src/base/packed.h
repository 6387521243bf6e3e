/* Short keys packed into two words, which compare and hash without a loop. */
#ifndef MR_BASE_PACKED_H
#define MR_BASE_PACKED_H

#include "base/hash.h"

enum { LONGEST_PACKED = 15, LONG_KEY = 16 };

/* The first 15 bytes, zeros after them, and in the top byte the size or LONG_KEY. */
typedef struct {
	uint64_t low;
	uint64_t high;
} PackedKey;

/* `key` is padded. */
ALWAYS_INLINE PackedKey pack_key(Span key)
{
	static const char masks[] = "\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\0"
				    "\0\0\0\0\0\0\0\0\0\0\0\0\0\0";
	const char *mask = masks + LONGEST_PACKED - min_size(key.size, LONGEST_PACKED);
	return (PackedKey){
		load_little(key.data) & load_little(mask),
		(load_little(key.data + 8) & load_little(mask + 8)) |
			(uint64_t)min_size(key.size, LONG_KEY) << 56,
	};
}

ALWAYS_INLINE bool is_long_key(PackedKey key)
{
	return key.high >> 56 == LONG_KEY;
}
ALWAYS_INLINE bool packed_equal(PackedKey a, PackedKey b)
{
	return ((a.low ^ b.low) | (a.high ^ b.high)) == 0;
}

/* Stands for a long key while its text lasts: the address, and LONG_KEY above the size. */
ALWAYS_INLINE PackedKey refer_to_key(Span key)
{
	return (PackedKey){(uintptr_t)key.data, (uint64_t)LONG_KEY << 56 | key.size};
}

static inline Span long_key(PackedKey key)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the word holds an address */
	return (Span){(const char *)(uintptr_t)key.low, (uint32_t)key.high};
}

ALWAYS_INLINE uint64_t hash_key(Span key, PackedKey packed)
{
	return LIKELY(key.size <= LONGEST_PACKED) ? hash_words(packed.low, packed.high)
	                                          : hash_bytes(key);
}

#endif
