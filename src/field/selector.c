#include "field/selector.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/utf8.h"

bool take_place(Span *text, size_t *place)
{
	const char *const start = text->data;
	for (*place = 0; text->size > 0 && is_digit(text->data[0]); *text = span_after(*text, 1))
		*place = *place > INT32_MAX / 10 ? (size_t)INT32_MAX + 1
		                                 : *place * 10 + (size_t)(text->data[0] - '0');
	return text->data > start;
}

static size_t parse_place(Span number, Span item, const char *unit, const char *what)
{
	size_t place;
	if (!take_place(&number, &place) || number.size > 0 || place > INT32_MAX)
		fail_usage("%s: '%s' is not a field; write a list such as 3,5-7,9-", what,
		           excerpt(item));
	if (place == 0)
		fail_usage("%s: '%s' is not a field; %s count from 1", what, excerpt(item), unit);
	return place;
}

static Range parse_range(Span range, Span item, const char *unit, const char *what)
{
	Span last = range;
	const size_t first = parse_place(span_cut(&last, '-'), item, unit, what);
	if (!span_has(range, '-'))
		return (Range){first - 1, first};
	const size_t end = last.size > 0 ? parse_place(last, item, unit, what) : SIZE_MAX;
	if (end < first)
		fail_usage("%s: the range '%s' runs backwards; list its %s one by one", what,
		           excerpt(item), unit);
	return (Range){first - 1, end};
}

/* Where the digits and hyphens that the text ends with begin. */
static size_t range_start(Span text)
{
	while (text.size > 0 && (is_digit(span_end(text)[-1]) || span_end(text)[-1] == '-'))
		text.size--;
	return text.size;
}

Selector selector_parse(Span text, const char *what)
{
	if (span_starts_with(text, span_of("=")))
		return (Selector){SELECT_CONSTANT, .text = span_after(text, 1), .spelling = text};
	if (span_is(text, "@file"))
		return (Selector){SELECT_FILE, .spelling = text};
	Selector selector = {SELECT_NAMED, .text = text, .spelling = text};
	const size_t start = range_start(text);
	if (start > 0 && start < text.size && text.data[start - 1] == ':') {
		selector.characters =
			parse_range(span_after(text, start), text, "characters", what);
		selector.text.size = start - 1;
	}
	if (range_start(selector.text) > 0)
		return selector;
	selector.kind = SELECT_NUMBERED;
	selector.fields = parse_range(selector.text, text, "fields", what);
	if (selector.characters.end > 0 && selects_several(&selector))
		fail_usage("%s: '%s' takes characters of several fields; list them one by one",
		           what, excerpt(text));
	return selector;
}

Span chosen_characters(const Selector *selector, Span field)
{
	const Range range = selector->characters;
	if (range.end == 0)
		return field;
	const Span rest = utf8_skip(field, range.first);
	return span_between(rest.data, utf8_skip(rest, range.end - range.first).data);
}

size_t selectors_add(Selectors *list, Selector selector)
{
	list->items = grow(list->items, &list->capacity, list->count + 1, sizeof selector);
	list->items[list->count] = selector;
	return list->count++;
}

void selectors_parse(Selectors *list, Span text, const char *what)
{
	for (bool more = true; more;) {
		more = span_has(text, ',');
		selectors_add(list, selector_parse(span_cut(&text, ','), what));
	}
}
