#include "partition/naming.h"

#include "base/utf8.h"
#include "input/files.h"

#include <inttypes.h>

enum { LONGEST_NAME = 200, HASH_SUFFIX_SIZE = 17, FIRST_AFTER_CONTROLS = 0xa0 };

static bool is_kept(uint32_t code, bool is_first)
{
	if (code >= 0x80)
		return code >= FIRST_AFTER_CONTROLS && code != UTF8_INVALID;
	if (code == '.' || code == '_' || code == '-')
		return !is_first;
	return is_digit((char)code) || (code >= 'a' && code <= 'z') ||
	       (code >= 'A' && code <= 'Z') || span_has(span_of("+,=@"), (char)code);
}

/* The dot that would have the file read as a compressed one, or else the end. */
static const char *misleading_dot(Span key)
{
	if (!decompressor_for(key))
		return span_end(key);
	const char *dot = span_end(key) - 1;
	while (*dot != '.')
		dot--;
	return dot;
}

/* 64-bit FNV-1a, which is the same in every run. */
static uint64_t stable_hash(Span key)
{
	uint64_t hash = UINT64_C(0xcbf29ce484222325);
	for (size_t i = 0; i < key.size; i++)
		hash = (hash ^ (unsigned char)key.data[i]) * UINT64_C(0x100000001b3);
	return hash;
}

static char *key_name(Span key)
{
	const char *const dot = misleading_dot(key);
	Buffer name = {0};
	size_t cut = 0;
	for (Span rest = key; rest.size > 0 && name.size <= LONGEST_NAME;) {
		const char *start = rest.data;
		if (is_kept(utf8_take(&rest), start == key.data) && start != dot)
			buffer_add(&name, span_between(start, rest.data));
		else
			for (const char *byte = start; byte < rest.data; byte++)
				buffer_format(&name, "%%%02X", (unsigned char)*byte);
		if (name.size <= LONGEST_NAME - HASH_SUFFIX_SIZE)
			cut = name.size;
	}
	if (name.size > LONGEST_NAME) {
		name.size = cut;
		buffer_format(&name, "~%016" PRIx64, stable_hash(key));
	}
	if (key.size == 0)
		buffer_add_byte(&name, '%');
	return buffer_text(&name);
}

char *part_name(const Names *keys, size_t part)
{
	return keys ? key_name(keys->names[part]) : format_text(PART_NAME, part);
}
