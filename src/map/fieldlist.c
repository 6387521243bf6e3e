#include "map/fieldlist.h"

#include "base/memory.h"
#include "base/message.h"
#include "input/files.h"

static size_t parse_place(Span number, Span item, const char *unit)
{
	int64_t place;
	if (number.size == 0 || !is_digit(number.data[0]) || !span_to_integer(number, &place) ||
	    place > INT32_MAX)
		fail_usage("fields: '%s' is not a field; write a list such as 3,5-7,9-",
		           excerpt(item));
	if (place == 0)
		fail_usage("fields: '%s' is not a field; %s count from 1", excerpt(item), unit);
	return (size_t)place;
}

static Range parse_range(Span range, Span item, const char *unit)
{
	Span last = range;
	const size_t first = parse_place(span_cut(&last, '-'), item, unit);
	if (!span_has(range, '-'))
		return (Range){first - 1, first};
	const size_t end = last.size > 0 ? parse_place(last, item, unit) : SIZE_MAX;
	if (end < first)
		fail_usage("fields: the range '%s' runs backwards; list its %s one by one",
		           excerpt(item), unit);
	return (Range){first - 1, end};
}

/* The number of digits and hyphens that the text ends with. */
static size_t range_size(Span text)
{
	size_t start = text.size;
	while (start > 0 && (is_digit(text.data[start - 1]) || text.data[start - 1] == '-'))
		start--;
	return text.size - start;
}

/* Moves a final ":RANGE" out of the item's text. */
static void take_characters(FieldItem *item)
{
	const size_t start = item->text.size - range_size(item->text);
	if (start == 0 || start == item->text.size || item->text.data[start - 1] != ':')
		return;
	item->characters = parse_range(span_after(item->text, start), item->spelling, "characters");
	item->text.size = start - 1;
}

static FieldItem parse_item(Span text)
{
	if (span_starts_with(text, span_of("=")))
		return (FieldItem){.kind = ITEM_CONSTANT, .text = span_after(text, 1)};
	if (span_is(text, "@file"))
		return (FieldItem){.kind = ITEM_PATH};
	FieldItem item = {.kind = ITEM_NAMED, .text = text, .spelling = text};
	take_characters(&item);
	if (range_size(item.text) == item.text.size) {
		item.kind = ITEM_NUMBERED;
		item.fields = parse_range(item.text, text, "fields");
		if (item.characters.end > 0 && item.fields.end != item.fields.first + 1)
			fail_usage("fields: '%s' takes characters of several fields; list them "
			           "one by one",
			           excerpt(text));
	} else if (!dialect.has_header) {
		fail_usage("fields: '%s' is not a field number; a name needs -H, which reads the "
		           "first line as a header",
		           excerpt(text));
	}
	return item;
}

FieldList *field_list_parse(const char *text)
{
	Span items = span_of(text);
	size_t count = 1;
	for (size_t i = 0; i < items.size; i++)
		count += items.data[i] == ',';
	FieldList *list = allocate(1, sizeof *list + count * sizeof(FieldItem));
	list->count = count;
	for (size_t i = 0; i < count; i++)
		list->items[i] = parse_item(span_cut(&items, ','));
	return list;
}
