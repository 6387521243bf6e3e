/* Holds the masks of base/scan.h, vector and plain, against loops over single bytes. */
#include "base/scan.h"

#include <stdio.h>
#include <stdlib.h>

#define CHECK(claim) check(claim, #claim)

static char bytes[3 * 4096];

static void check(bool holds, const char *claim)
{
	if (holds)
		return;
	(void)fprintf(stderr, "false: %s\n", claim);
	exit(1);
}

static unsigned pick(unsigned count)
{
	static uint64_t state = 1;
	state = state * 48271 % 2147483647;
	return (unsigned)(state % count);
}

static uint64_t slow_mask(const char *at, unsigned low, unsigned high)
{
	uint64_t mask = 0;
	for (size_t i = 0; i < SCAN_WIDTH; i++)
		if ((unsigned char)at[i] >= low && (unsigned char)at[i] <= high)
			mask |= UINT64_C(1) << i;
	return mask;
}

static void check_bits(uint64_t mask)
{
	uint32_t places[SCAN_WIDTH + 4] = {0};
	const uint32_t *const end = list_bits(places, mask, 100);
	size_t count = 0;
	for (uint32_t i = 0; i < SCAN_WIDTH; i++) {
		CHECK(count_bits(mask_within(mask, i)) == count);
		if (mask >> i & 1)
			CHECK(places[count++] == 100 + i);
	}
	CHECK(end == places + count);
}

static void check_masks(const char *at, unsigned char low, unsigned char high)
{
	CHECK(byte_mask(at, (char)low) == slow_mask(at, low, low));
	CHECK(plain_byte_mask(at, (char)low) == slow_mask(at, low, low));
	CHECK(range_mask(at, low, high) == slow_mask(at, low, high));
	CHECK(plain_range_mask(at, low, high) == slow_mask(at, low, high));
	check_bits(slow_mask(at, low, high));
}

static void check_count(size_t size, char wanted)
{
	size_t count = 0;
	for (size_t i = 0; i < size; i++)
		count += bytes[i] == wanted;
	CHECK(count_byte((Span){bytes, size}, wanted) == count);
}

int main(void)
{
	/* Only the byte sought, then its neighbours too, then any byte. */
	static const unsigned spreads[] = {1, 3, 256};
	for (unsigned low = 0; low < 256; low++) {
		for (size_t s = 0; s < COUNT_OF(spreads); s++) {
			for (size_t i = 0; i < sizeof bytes; i++)
				bytes[i] = (char)(low + pick(spreads[s]) - spreads[s] / 2);
			for (size_t offset = 0; offset <= 16; offset++)
				check_masks(bytes + offset, (unsigned char)low,
				            (unsigned char)(low + pick(256 - low)));
			check_count(pick(sizeof bytes), (char)low);
		}
	}
	return 0;
}
