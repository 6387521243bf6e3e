/* Writes any text as one field. */
#ifndef MR_MAP_ESCAPE_H
#define MR_MAP_ESCAPE_H

#include "base/buffer.h"

/* Writes a byte; a tab, CR or LF as \t, \r or \n. */
static inline char *write_byte(char *out, char byte)
{
	if (UNLIKELY(byte == '\t' || byte == '\n' || byte == '\r')) {
		*out++ = '\\';
		byte = (char)(byte == '\t' ? 't' : byte == '\n' ? 'n' : 'r');
	}
	*out = byte;
	return out + 1;
}

static inline void add_as_field(Buffer *to, Span text)
{
	char *out = buffer_room(to, 2 * text.size);
	for (size_t i = 0; i < text.size; i++)
		out = write_byte(out, text.data[i]);
	buffer_end_at(to, out);
}

#endif
