/* Growing, padded byte strings. Zero-initialise one; set `size` to shorten it. */
#ifndef MR_BASE_BUFFER_H
#define MR_BASE_BUFFER_H

#include "base/span.h"

typedef struct {
	char *data;
	size_t size;
	size_t capacity; /* without the padding */
} Buffer;

void buffer_grow(Buffer *buffer, size_t room);
void buffer_free(Buffer *buffer);
/* Empties it, and gives back the memory if a long record made it large. */
void buffer_release(Buffer *buffer);

/* Returns the end, with room for that many bytes and the padding. Finish with buffer_end_at. */
static inline char *buffer_room(Buffer *buffer, size_t room)
{
	if (UNLIKELY(buffer->capacity - buffer->size <= room))
		buffer_grow(buffer, room);
	return buffer->data + buffer->size;
}

static inline void buffer_end_at(Buffer *buffer, const char *end)
{
	buffer->size = (size_t)(end - buffer->data);
}
static inline Span buffer_span(const Buffer *buffer)
{
	return (Span){buffer->data ? buffer->data : "", buffer->size};
}

static inline void buffer_add(Buffer *buffer, Span bytes)
{
	char *end = buffer_room(buffer, bytes.size);
	if (bytes.size)
		memcpy(end, bytes.data, bytes.size);
	buffer->size += bytes.size;
}

static inline void buffer_add_padded(Buffer *buffer, Span padded)
{
	buffer_end_at(buffer, copy_padded(buffer_room(buffer, padded.size), padded));
}

static inline void buffer_add_byte(Buffer *buffer, char byte)
{
	*buffer_room(buffer, 1) = byte;
	buffer->size++;
}

static inline void buffer_add_text(Buffer *buffer, const char *text)
{
	buffer_add(buffer, span_of(text));
}

static inline void buffer_set(Buffer *buffer, Span bytes)
{
	buffer->size = 0;
	buffer_add(buffer, bytes);
}

/* The eight digits of a number below 10^8, the first in the lowest byte. */
static inline uint64_t spread_digits(uint64_t number)
{
	const uint64_t fours = number / 10000 | number % 10000 << 32;
	const uint64_t hundreds = (fours * 5243 >> 19) & UINT64_C(0x0000007f0000007f);
	const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	const uint64_t tens = (twos * 103 >> 10) & UINT64_C(0x000f000f000f000f);
	return tens | (twos - 10 * tens) << 8;
}

void buffer_add_count(Buffer *buffer, uint64_t count);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Removes the first bytes. */
void buffer_drop(Buffer *buffer, size_t count);
/* The contents, terminated; valid until the next change. */
char *buffer_text(Buffer *buffer);
/* A new string, to be freed. */
char *format_text(const char *format, ...) PRINTF_LIKE(1);

#endif
