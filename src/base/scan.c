#include "base/scan.h"

size_t count_byte(Span bytes, char wanted)
{
	/* Byte-wide tallies over a fixed stretch, a loop that compilers turn into vector code. */
	enum { LANES = 64, ROUNDS = 64, STRETCH = LANES * ROUNDS };
	size_t count = 0;
	for (; bytes.size >= STRETCH; bytes = span_after(bytes, STRETCH)) {
		uint8_t lanes[LANES] = {0};
		for (size_t at = 0; at < STRETCH; at += LANES)
			for (size_t i = 0; i < LANES; i++)
				lanes[i] = (uint8_t)(lanes[i] + (bytes.data[at + i] == wanted));
		for (size_t i = 0; i < LANES; i++)
			count += lanes[i];
	}
	for (size_t i = 0; i < bytes.size; i++)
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
