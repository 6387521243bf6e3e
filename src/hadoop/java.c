#include "hadoop/java.h"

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
