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
	for (; end - at > 16; at += 16)
		state = fold_product(load_little(at) ^ hash_seeds[1], load_little(at + 8) ^ state);
	return hash_words(load_little(bytes.size >= 16 ? end - 16 : bytes.data),
	                  load_little(end - 8) ^ state);
}
