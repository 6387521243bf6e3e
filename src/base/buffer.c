#include "base/buffer.h"

#include "base/memory.h"
#include "base/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void buffer_grow(Buffer *buffer, size_t room)
{
	buffer->capacity =
		max_size(buffer->size + room + 1, buffer->capacity + buffer->capacity / 2 + 64);
	buffer->data = reallocate(buffer->data, buffer->capacity + PADDING, 1);
}

void buffer_free(Buffer *buffer)
{
	free(buffer->data);
	*buffer = (Buffer){0};
}

void buffer_add_count(Buffer *buffer, uint64_t count)
{
	enum { LONGEST = 20 };
	char digits[2 * LONGEST] = {0};
	size_t first = LONGEST;
	do {
		digits[--first] = (char)('0' + count % 10);
		count /= 10;
	} while (count);
	memcpy(buffer_room(buffer, LONGEST), digits + first, LONGEST);
	buffer->size += LONGEST - first;
}

static void format_list(Buffer *buffer, const char *format, va_list arguments)
{
	va_list copy;
	va_copy(copy, arguments);
	const int size = vsnprintf(NULL, 0, format, copy);
	va_end(copy);
	if (size < 0)
		fail_system("cannot format text");
	buffer->size += (size_t)vsnprintf(buffer_room(buffer, (size_t)size), (size_t)size + 1,
	                                  format, arguments);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	format_list(buffer, format, arguments);
	va_end(arguments);
}

char *format_text(const char *format, ...)
{
	Buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	format_list(&text, format, arguments);
	va_end(arguments);
	return buffer_text(&text);
}

void buffer_add_visible(Buffer *buffer, Span text)
{
	const size_t size = escape_controls(buffer_room(buffer, 4 * text.size), text);
	buffer->size += size;
}

void buffer_drop(Buffer *buffer, size_t count)
{
	buffer->size -= count;
	if (count)
		memmove(buffer->data, buffer->data + count, buffer->size);
}

char *buffer_text(Buffer *buffer)
{
	*buffer_room(buffer, 1) = '\0';
	return buffer->data;
}
