#include "base/escape.h"

/* In the order of their bits in Escapes. */
static const char special[] = {'\t', '\n', '\r', '\\', '\0'};
static const char spelled[] = {'t', 'n', 'r', '\\', '0'};
static const char hex_digits[] = "0123456789ABCDEF";

/* Terminals obey U+0080 to U+009F as they do ESC. */
static bool starts_wide_control(Span text, size_t at)
{
	return at + 1 < text.size && text.data[at] == '\xc2' &&
	       ((unsigned char)text.data[at + 1] & 0xe0) == 0x80;
}

static bool is_control(Span text, size_t at)
{
	return (unsigned char)text.data[at] < ' ' || text.data[at] == 0x7f ||
	       starts_wide_control(text, at) || (at > 0 && starts_wide_control(text, at - 1));
}

char *write_escaped(char *to, Span text, Escapes escapes)
{
	for (size_t i = 0; i < text.size; i++) {
		const unsigned char byte = (unsigned char)text.data[i];
		const char *found = UNLIKELY(byte < ' ' || byte == '\\')
		                            ? memchr(special, byte, sizeof special)
		                            : NULL;
		if (found && (escapes >> (found - special) & 1)) {
			*to++ = '\\';
			*to++ = spelled[found - special];
		} else if (UNLIKELY(escapes & ESCAPE_CONTROLS) && is_control(text, i)) {
			*to++ = '\\';
			*to++ = 'x';
			*to++ = (char)(hex_digits[byte >> 4] | ' ');
			*to++ = (char)(hex_digits[byte & 15] | ' ');
		} else {
			*to++ = (char)byte;
		}
	}
	return to;
}

void add_escaped(Buffer *to, Span text, Escapes escapes)
{
	const size_t growth = escapes & ESCAPE_CONTROLS ? 4 : 2;
	buffer_end_at(to, write_escaped(buffer_room(to, growth * text.size), text, escapes));
}

char *write_unescaped(char *to, Span text)
{
	for (size_t i = 0; i < text.size; i++) {
		const bool escaped = text.data[i] == '\\' && i + 1 < text.size;
		const char *found =
			escaped ? memchr(spelled, text.data[i + 1], sizeof spelled) : NULL;
		*to++ = *(found ? &special[found - spelled] : &text.data[i]);
		i += found != NULL;
	}
	return to;
}

void add_unescaped(Buffer *to, Span text)
{
	buffer_end_at(to, write_unescaped(buffer_room(to, text.size), text));
}

char *unescaped_text(Span text)
{
	Buffer plain = {0};
	add_unescaped(&plain, text);
	return buffer_text(&plain);
}

/* The byte that two digits spell, or -1. */
static int hex_pair(const char *digits)
{
	const int high = hex_value(digits[0]), low = high < 0 ? -1 : hex_value(digits[1]);
	return low < 0 ? -1 : high << 4 | low;
}

void add_spelled(Buffer *to, const char *text)
{
	if (strcmp(text, "\\t") == 0)
		text = "\t";
	while (*text) {
		if (text[0] == '\\' && text[1] == 'x' && hex_pair(text + 2) >= 0) {
			buffer_add_byte(to, (char)hex_pair(text + 2));
			text += 4;
		} else {
			buffer_add_byte(to, *text++);
		}
	}
}

char *write_percent(char *to, char byte)
{
	*to++ = '%';
	*to++ = hex_digits[(unsigned char)byte >> 4];
	*to++ = hex_digits[byte & 15];
	return to;
}

bool add_unpercented(Buffer *to, Span text)
{
	while (span_has(text, '%')) {
		buffer_add(to, span_cut(&text, '%'));
		if (text.size < 2 || hex_pair(text.data) < 0 || text.data[0] >= 'a' ||
		    text.data[1] >= 'a')
			return false;
		buffer_add_byte(to, (char)hex_pair(text.data));
		text = span_after(text, 2);
	}
	buffer_add(to, text);
	return true;
}
