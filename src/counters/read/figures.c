#include "counters/read/figures.h"

#include "base/escape.h"
#include "base/utf8.h"
#include "counters/write/tally.h"

#include <inttypes.h>
#include <stdio.h>

Figure grouped(uint64_t count)
{
	Figure digits, figure = {0};
	const int size = snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
	char *to = figure.text;
	for (int i = 0; i < size; i++) {
		if (i > 0 && (size - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits.text[i];
	}
	return figure;
}

Figure rounded(double count)
{
	static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
	size_t unit = 0;
	for (; count >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		count /= 1000;
	Figure figure;
	(void)snprintf(figure.text, sizeof figure.text, "%.*f%s", unit > 0 && count < 99.95, count,
	               units[unit]);
	return figure;
}

Figure column_count(uint64_t count)
{
	return count < UINT64_C(10000000000) ? grouped(count) : rounded((double)count);
}

Figure duration(int64_t milliseconds)
{
	const int64_t tenths = milliseconds > 0 ? milliseconds / 100 : 0, seconds = tenths / 10;
	Figure figure;
	if (seconds < 60)
		(void)snprintf(figure.text, sizeof figure.text, "%d.%ds", (int)seconds,
		               (int)(tenths % 10));
	else if (seconds < 3600)
		(void)snprintf(figure.text, sizeof figure.text, "%d:%02d", (int)(seconds / 60),
		               (int)(seconds % 60));
	else
		(void)snprintf(figure.text, sizeof figure.text, "%" PRId64 ":%02d:%02d",
		               seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60));
	return figure;
}

Figure percentage(uint64_t part, uint64_t whole)
{
	const double share = whole ? 100 * (double)part / (double)whole : 0;
	if (part > 0 && share < 0.1)
		return (Figure){"<0.1%"};
	if (part < whole && share > 99.9)
		return (Figure){">99.9%"};
	Figure figure;
	const bool is_near_an_end = part > 0 && part < whole && (share < 9.95 || share >= 99);
	(void)snprintf(figure.text, sizeof figure.text, "%.*f%%", is_near_an_end, share);
	return figure;
}

/* The same in every locale: East Asian scripts and emoji are wide, and accents take no room. */
static size_t columns_of(uint32_t code)
{
	static const uint32_t wide[][2] = {{0x1100, 0x115f},  {0x2e80, 0xa4cf}, {0xac00, 0xd7a3},
	                                   {0xf900, 0xfaff},  {0xfe30, 0xfe6f}, {0xff00, 0xff60},
	                                   {0x1f300, 0x3ffff}};
	for (size_t i = 0; code >= wide[0][0] && i < COUNT_OF(wide); i++)
		if (code >= wide[i][0] && code <= wide[i][1])
			return 2;
	return code < 0x300 || code > 0x36f;
}

/* The longest start of `text` that fits. */
static Span clip(Span text, size_t width, size_t *columns)
{
	Span rest = text;
	for (*columns = 0; rest.size > 0;) {
		Span after = rest;
		const size_t next = *columns + columns_of(utf8_take(&after));
		if (next > width)
			break;
		*columns = next;
		rest = after;
	}
	return span_between(text.data, rest.data);
}

size_t add_fitted(Buffer *to, Span escaped, size_t width)
{
	static Buffer plain, visible;
	const Span dots = span_of("...");
	plain.size = visible.size = 0;
	add_unescaped(&plain, escaped);
	add_visible(&visible, buffer_span(&plain));
	size_t columns;
	const Span shown = clip(buffer_span(&visible), width, &columns);
	if (shown.size == visible.size || width < dots.size) {
		buffer_add(to, shown);
		return columns;
	}
	buffer_add(to, clip(shown, width - dots.size, &columns));
	buffer_add(to, dots);
	return columns + dots.size;
}
