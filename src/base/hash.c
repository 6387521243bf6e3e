#include "base/hash.h"

#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

uint64_t hash_seeds[2] = {UINT64_C(0x8b72e4d1c6a3f95d), UINT64_C(0xd3f1a86c47b92e65)};

uint64_t unique_number(void)
{
	static _Atomic uint64_t calls;
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	const uint64_t process = hash_words((uint64_t)getpid(), (uint64_t)(uintptr_t)&now);
	return hash_words(process + calls++, (uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec);
}

void hash_seed(void)
{
	hash_seeds[0] = unique_number();
	hash_seeds[1] = unique_number();
}

static uint64_t absorb_16(uint64_t state, const char *bytes)
{
	return fold_product(load_little(bytes) ^ hash_seeds[1], load_little(bytes + 8) ^ state);
}

uint64_t hash_bytes(Span bytes)
{
	if (bytes.size < 8) {
		uint64_t word = 0;
		for (size_t i = 0; i < bytes.size; i++)
			word = word << 8 | (unsigned char)bytes.data[i];
		return hash_words(word, bytes.size);
	}
	const char *at = bytes.data;
	const char *const end = span_end(bytes);
	uint64_t state = hash_seeds[0] * bytes.size;
	if (bytes.size < 16)
		return hash_words(load_little(at), load_little(end - 8) ^ state);
	for (; end - at > 48; at += 16)
		state = absorb_16(state, at);
	/* Three stretches, which may overlap, cover the rest with no branch on its size. */
	state = absorb_16(absorb_16(state, at), at + (size_t)(end - at - 16) / 2);
	return hash_words(load_little(end - 16), load_little(end - 8) ^ state);
}
