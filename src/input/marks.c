#include "input/marks.h"

#include <ctype.h>

enum { FIRST_WIDE_BYTE = 0x80 };

static void mark_bytes(Marks *marks, Span bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		const unsigned char byte = (unsigned char)bytes.data[i];
		marks->has[tolower(byte)] = marks->has[toupper(byte)] = true;
	}
}

void marks_choose(Marks *marks, const Input *input)
{
	*marks = (Marks){0};
	mark_bytes(marks, span_of(empties_blank_rows(input->dialect) ? "\n \t\"\xc2\xa0" : "\n"));
	mark_bytes(marks, input->dialect->separator);
	mark_bytes(marks, buffer_span(&input->header));
	/* Beyond ASCII, another case may have any other bytes. */
	if (!is_ascii(buffer_span(&input->header)))
		memset(marks->has + FIRST_WIDE_BYTE, true, FIRST_WIDE_BYTE);
	for (size_t byte = 0; byte < FIRST_WIDE_BYTE; byte++)
		marks->lacks[byte % 16] |= (uint8_t)(!marks->has[byte] << byte / 16);
}
