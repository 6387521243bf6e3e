#include "base/levels.h"

#define PUSH(list, byte, bit)                                                                      \
	((list) << 8 * ((byte) >> (bit)&1) | (uint64_t)(bit) * ((byte) >> (bit)&1))
#define PUSH_4(list, byte, bit)                                                                    \
	PUSH(PUSH(PUSH(PUSH(list, byte, (bit) + 3), byte, (bit) + 2), byte, (bit) + 1), byte, bit)
#define PLACES(byte) PUSH_4(PUSH_4(UINT64_C(0), byte, 4), byte, 0)
#define PLACES_4(byte) PLACES(byte), PLACES((byte) + 1), PLACES((byte) + 2), PLACES((byte) + 3)
#define PLACES_16(byte)                                                                            \
	PLACES_4(byte), PLACES_4((byte) + 4), PLACES_4((byte) + 8), PLACES_4((byte) + 12)
#define PLACES_64(byte)                                                                            \
	PLACES_16(byte), PLACES_16((byte) + 16), PLACES_16((byte) + 32), PLACES_16((byte) + 48)

const uint64_t places_of_bits[] = {PLACES_64(0), PLACES_64(64), PLACES_64(128), PLACES_64(192)};

ALWAYS_INLINE size_t count_in_chunks_at(VectorLevel level, Span bytes, char wanted)
{
	size_t count = 0;
#pragma GCC unroll 4
	for (size_t at = 0; at < bytes.size; at += SCAN_WIDTH)
		count += count_bits_at(level, byte_mask_at(level, bytes.data + at, wanted));
	return count;
}

AT_EACH_LEVEL(size_t, count_in_chunks, (Span bytes, char wanted), bytes, wanted)

size_t count_byte(Span bytes, char wanted)
{
	const size_t whole = bytes.size - bytes.size % SCAN_WIDTH;
	size_t count = count_in_chunks((Span){bytes.data, whole}, wanted);
	for (size_t i = whole; i < bytes.size; i++)
		count += bytes.data[i] == wanted;
	return count;
}

size_t whole_lines_size(Span bytes)
{
	if (!span_has(bytes, '\n'))
		return 0;
	while (bytes.data[bytes.size - 1] != '\n')
		bytes.size--;
	return bytes.size;
}

bool is_ascii(Span bytes)
{
	unsigned char seen = 0;
	for (size_t i = 0; i < bytes.size; i++)
		seen |= (unsigned char)bytes.data[i];
	return seen < 0x80;
}
