#include "field/keydef.h"

#include "base/memory.h"
#include "base/message.h"
#include "field/selector.h"

unsigned key_flags_of(char letter)
{
	static const char letters[] = {'b', 'f', 'g', 'h', 'n', 'r', 'V'};
	static const unsigned flags[] = {KEY_START_BLANKS | KEY_END_BLANKS,
	                                 KEY_FOLD,
	                                 KEY_GENERAL,
	                                 KEY_HUMAN,
	                                 KEY_NUMERIC,
	                                 KEY_REVERSE,
	                                 KEY_VERSION};
	const char *found = memchr(letters, letter, sizeof letters);
	return found ? flags[found - letters] : 0;
}

static bool take_position(Span *text, size_t *field, size_t *byte, unsigned *flags,
                          unsigned allowed)
{
	if (!take_place(text, field) || *field == 0 ||
	    (span_skip(text, ".") && !take_place(text, byte)))
		return false;
	for (; text->size > 0 && key_flags_of(text->data[0]); *text = span_after(*text, 1))
		*flags |= key_flags_of(text->data[0]) & allowed;
	return true;
}

void keydefs_add(KeyDefs *keys, KeyDef key)
{
	keys->items = grow(keys->items, &keys->capacity, keys->count + 1, sizeof key);
	keys->items[keys->count++] = key;
}

void keydefs_parse(KeyDefs *keys, const char *text)
{
	KeyDef key = {.first_byte = 1};
	Span rest = span_of(text);
	bool is_sound = take_position(&rest, &key.first_field, &key.first_byte, &key.flags,
	                              ~(unsigned)KEY_END_BLANKS);
	if (is_sound && span_skip(&rest, ","))
		is_sound = take_position(&rest, &key.last_field, &key.last_byte, &key.flags,
		                         ~(unsigned)KEY_START_BLANKS);
	if (!is_sound || key.first_byte == 0 || rest.size > 0)
		key = (KeyDef){1, 1, 1, .named = text};
	keydefs_add(keys, key);
}

static KeyDef key_named(Span name, const Schema *header)
{
	unsigned flags = 0;
	Span stem = name;
	for (; stem.size > 0 && key_flags_of(span_end(stem)[-1]); stem.size--)
		flags |= key_flags_of(span_end(stem)[-1]);
	/* A name may hold a colon itself. */
	const bool has_letters =
		stem.size > 0 && span_end(stem)[-1] == ':' && !schema_has(header, name);
	const size_t field =
		schema_column(header, has_letters ? (Span){stem.data, stem.size - 1} : name) + 1;
	return (KeyDef){field, 1, field, .flags = has_letters ? flags : 0};
}

void keydefs_resolve(KeyDefs *keys, const Schema *header)
{
	for (size_t i = 0; i < keys->count; i++) {
		const char *text = keys->items[i].named;
		if (text && !header)
			fail_usage("-k: '%s' is not a key; write FIELD[.BYTE][,FIELD[.BYTE]], from "
			           "1, and "
			           "letters out of bfghnrV; a name needs -N",
			           text);
		if (text)
			keys->items[i] = key_named(span_of(text), header);
	}
}

/* `skipped` bytes into a field, past its blanks if asked, and never past the line's end. */
static const char *position(const Grid *grid, size_t row, size_t field, size_t skipped,
                            bool skips_blanks)
{
	const char *const end = span_end(grid_line(grid, row));
	const char *at =
		field <= grid_width(grid, row) ? grid_field(grid, row, field - 1).data : end;
	while (skips_blanks && at < end && is_blank(*at))
		at++;
	return at + min_size(skipped, (size_t)(end - at));
}

Span keydef_locate(const KeyDef *key, const Grid *grid, size_t row)
{
	const char *start = position(grid, row, key->first_field, key->first_byte - 1,
	                             key->flags & KEY_START_BLANKS);
	const char *end =
		key->last_byte ? position(grid, row, key->last_field, key->last_byte,
	                                  key->flags & KEY_END_BLANKS)
			       : span_end(grid_key(grid, row,
	                                           key->last_field ? key->last_field : INT32_MAX));
	return span_between(start, end > start ? end : start);
}
