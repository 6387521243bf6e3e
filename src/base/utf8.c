#include "base/utf8.h"

#include "base/message.h"

#include <pthread.h>
#include <wctype.h>

static locale_t locale;

static void load_locale(void)
{
	locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

locale_t utf8_locale(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, load_locale);
	if (!locale)
		fail_usage("this text needs the C.UTF-8 locale, which is not installed");
	return locale;
}

uint32_t utf8_take(Span *text)
{
	static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
	const Span start = *text;
	const unsigned char lead = (unsigned char)start.data[0];
	*text = span_after(start, 1);
	if (lead < 0x80)
		return lead;
	const size_t size = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
	if (lead < 0xc2 || lead > 0xf4 || size > start.size)
		return UTF8_INVALID;
	uint32_t code = lead & (0x7fU >> size);
	for (size_t i = 1; i < size; i++) {
		if ((start.data[i] & 0xc0) != 0x80)
			return UTF8_INVALID;
		code = code << 6 | (start.data[i] & 0x3f);
	}
	if (code < lowest[size] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return UTF8_INVALID;
	*text = span_after(start, size);
	return code;
}

void utf8_add(Buffer *to, uint32_t code)
{
	static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
	unsigned trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	buffer_add_byte(to, (char)(leads[trailing] | code >> (6 * trailing)));
	while (trailing-- > 0)
		buffer_add_byte(to, (char)(0x80 | (code >> (6 * trailing) & 0x3f)));
}

Span utf8_skip(Span text, size_t count)
{
	for (; count > 0 && text.size > 0; count--)
		utf8_take(&text);
	return text;
}

void utf8_add_lower(Buffer *to, Span text)
{
	while (text.size > 0) {
		char *out = buffer_room(to, text.size);
		size_t ascii = 0;
		for (; ascii < text.size && !(text.data[ascii] & 0x80); ascii++)
			out[ascii] = (char)(text.data[ascii] |
			                    ((unsigned char)(text.data[ascii] - 'A') < 26) << 5);
		to->size += ascii;
		text = span_after(text, ascii);
		if (text.size == 0)
			break;
		const char lead = text.data[0];
		const uint32_t code = utf8_take(&text);
		if (code == UTF8_INVALID)
			buffer_add_byte(to, lead);
		else
			utf8_add(to, (uint32_t)towlower_l((wint_t)code, utf8_locale()));
	}
}

const char *past_boms(const char *line)
{
	while (line[0] == UTF8_BOM.data[0] && line[1] == UTF8_BOM.data[1] &&
	       line[2] == UTF8_BOM.data[2])
		line += UTF8_BOM.size;
	return line;
}
