#include "hadoop/java.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void java_format_double(Buffer *to, double number)
{
	enum { MOST_PLACES = 16, LOWEST_PLAIN = -3, HIGHEST_PLAIN = 6 };
	if (isinf(number)) {
		buffer_add_text(to, number < 0 ? "-Infinity" : "Infinity");
		return;
	}
	char text[32];
	int places = 0;
	do
		(void)snprintf(text, sizeof text, "%.*e", places, number);
	while (strtod(text, NULL) != number && ++places <= MOST_PLACES);
	const char *mark = strchr(text, 'e');
	const int power = (int)strtol(mark + 1, NULL, 10);
	if (power >= LOWEST_PLAIN && power <= HIGHEST_PLAIN)
		buffer_format(to, "%.*f", places > power ? places - power : 1, number);
	else
		buffer_format(to, "%.*s%sE%d", (int)(mark - text), text, places ? "" : ".0", power);
}

/* Surrogates put the characters past U+FFFF before those that start with 0xEE or 0xEF. */
static int rank_of(char byte)
{
	return byte == '\xee' || byte == '\xef' ? (unsigned char)byte + 256 : (unsigned char)byte;
}

int java_compare(Span a, Span b)
{
	for (size_t i = 0; i < min_size(a.size, b.size); i++)
		if (a.data[i] != b.data[i])
			return rank_of(a.data[i]) - rank_of(b.data[i]);
	return (a.size > b.size) - (a.size < b.size);
}

/* How many bytes of a malformed sequence Java replaces by one U+FFFD. */
static size_t malformed_size(Span text)
{
	const unsigned char lead = (unsigned char)text.data[0];
	if (lead < 0xe0 || lead > 0xf4 || text.size < 2)
		return 1;
	/* Unlike Unicode's advice, an encoded surrogate counts as one sequence. */
	const unsigned char second = (unsigned char)text.data[1];
	const unsigned char lowest = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
	if (second < lowest || second > (lead == 0xf4 ? 0x8f : 0xbf))
		return 1;
	return text.size > 2 && (text.data[2] & 0xc0) == 0x80 ? 3 : 2;
}

Span java_recode(Span key, Buffer *room)
{
	const char *kept = key.data;
	room->size = 0;
	for (Span rest = key; rest.size > 0;) {
		const Span start = rest;
		if (utf8_take(&rest) != UTF8_INVALID)
			continue;
		buffer_add(room, span_between(kept, start.data));
		utf8_add(room, 0xfffd);
		rest = span_after(start, malformed_size(start));
		kept = rest.data;
	}
	if (room->size == 0)
		return key;
	buffer_add(room, span_between(kept, span_end(key)));
	return buffer_span(room);
}

uint32_t java_hash_string(Span text)
{
	enum { PLANE = 0x10000, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, HALF = 0x400 };
	uint32_t hash = 0;
	while (text.size > 0) {
		const uint32_t code = utf8_take(&text);
		if (code >= PLANE)
			hash = 31 * hash + HIGH_SURROGATE + (code - PLANE) / HALF;
		hash = 31 * hash + (code >= PLANE ? LOW_SURROGATE + code % HALF : code);
	}
	return hash;
}
