/* The one escaper: bytes that would mean something where text is going are spelled out. */
#ifndef MR_BASE_ESCAPE_H
#define MR_BASE_ESCAPE_H

#include "base/buffer.h"

/* Which bytes get a backslash. */
typedef enum {
	ESCAPE_TAB = 1,
	ESCAPE_LF = 2,
	ESCAPE_CR = 4,
	ESCAPE_BACKSLASH = 8,
	ESCAPE_NUL = 16,
	ESCAPE_CONTROLS = 32, /* as \xNN: the others that a terminal obeys */
	/* Text as one field of a record. */
	FIELD_ESCAPES = ESCAPE_TAB | ESCAPE_LF | ESCAPE_CR,
	/* Text that add_unescaped gives back exactly, as in the counter file. */
	EXACT_ESCAPES = FIELD_ESCAPES | ESCAPE_BACKSLASH | ESCAPE_NUL,
	/* Text that a terminal only shows. */
	TERMINAL_ESCAPES = FIELD_ESCAPES | ESCAPE_CONTROLS,
} Escapes;

/* `to` has room for 4 times the size of `text`. Returns the end. It allocates nothing. */
char *write_escaped(char *to, Span text, Escapes escapes);
void add_escaped(Buffer *to, Span text, Escapes escapes);

static inline void add_visible(Buffer *to, Span text)
{
	add_escaped(to, text, TERMINAL_ESCAPES);
}

/* Undoes \t, \n, \r, \\ and \0; any other backslash stays. */
char *write_unescaped(char *to, Span text);
void add_unescaped(Buffer *to, Span text);
/* The same, as a new string. */
char *unescaped_text(Span text);

/* The value of a hexadecimal digit in either case, or -1. */
static inline int hex_value(char digit)
{
	if (digit >= '0' && digit <= '9')
		return digit - '0';
	const int letter = digit | ' ';
	return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : -1;
}

/* Adds a separator as an option spells it: \t alone is a tab, and \xNN is that byte. */
void add_spelled(Buffer *to, const char *text);

/* Where a backslash will not do, as in file names: writes a byte as %NN, and returns the end. */
char *write_percent(char *to, char byte);
/* Undoes it; false if a % has no two upper-case digits after it. */
bool add_unpercented(Buffer *to, Span text);

#endif
