#include "hadoop/comparator.h"

#include "base/memory.h"
#include "base/message.h"
#include "hadoop/wire.h"

#include <stdlib.h>

/* False if there are fewer fields. */
static bool find_field(Span text, size_t number, char separator, Span *field)
{
	for (; number > 1; number--) {
		if (!span_has(text, separator))
			return false;
		span_cut(&text, separator);
	}
	*field = span_cut(&text, separator);
	return true;
}

bool keydef_locate_in_key(const KeyDef *key, Span text, char separator, Span *range)
{
	Span field;
	if (!find_field(text, key->first_field, separator, &field))
		return false;
	const size_t start = (size_t)(field.data - text.data) + key->first_byte - 1;
	size_t end = text.size;
	if (key->last_field && find_field(text, key->last_field, separator, &field))
		end = min_size(end, (size_t)(field.data - text.data) +
		                            (key->last_byte ? key->last_byte : field.size));
	if (start >= text.size)
		return false;
	*range = (Span){text.data + start, end > start ? end - start : 0};
	return true;
}

/* A missing range is less than any other. To Hadoop, what starts with a blank is no number. */
static void add_range(Buffer *to, const KeyDef *key, Span text, char separator)
{
	Span range;
	const bool is_found = keydef_locate_in_key(key, text, separator, &range);
	buffer_add_byte(to, (char)(is_found != ((key->flags & KEY_REVERSE) != 0)));
	if (!is_found)
		return;
	if ((key->flags & KEY_NUMERIC) && range.size > 0 && is_blank(range.data[0]))
		range.size = 0;
	encode_key_part(to, range, key->flags);
}

static void encode(const Order *order, Span packed, Buffer *to)
{
	char short_room[4 * KIB];
	char *room = packed.size <= sizeof short_room - PADDING
	                     ? short_room
	                     : allocate(packed.size + PADDING, 1);
	const Span text = span_between(room, unpack_key(room, packed));
	for (size_t i = 0; i < order->keys.count; i++)
		add_range(to, &order->keys.items[i], text, order->inner_separator);
	if (room != short_room)
		free(room);
}

Order order_of_pairs(KeyDefs keys, unsigned flags, char separator)
{
	if (keys.count == 0 && flags == 0)
		return order_by_fields(1);
	Order order = order_by_keys(keys, flags, '\t', INT32_MAX);
	for (size_t i = 0; i < order.keys.count; i++)
		if (order.keys.items[i].flags & ~(unsigned)(KEY_NUMERIC | KEY_REVERSE))
			fail_usage("with --hadoop a key takes only n and r");
	order.is_plain = false;
	order.encode = encode;
	order.inner_separator = separator;
	return order;
}

