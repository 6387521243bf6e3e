/* Writes any text as one field. */
#ifndef MR_MAP_ESCAPE_H
#define MR_MAP_ESCAPE_H

#include "base/buffer.h"

/* Adds `text`, with each tab, CR and LF written \t, \r and \n. */
static inline void add_as_field(Buffer *to, Span text)
{
	char *out = buffer_room(to, 2 * text.size);
	for (size_t i = 0; i < text.size; i++) {
		const char byte = text.data[i];
		if (UNLIKELY(byte == '\t' || byte == '\r' || byte == '\n')) {
			*out++ = '\\';
			*out++ = (char)(byte == '\t' ? 't' : byte == '\r' ? 'r' : 'n');
		} else {
			*out++ = byte;
		}
	}
	buffer_end_at(to, out);
}

#endif
