/* Characters, sets of them, and the places between them. */
#ifndef MR_REGEX_CHARACTERS_H
#define MR_REGEX_CHARACTERS_H

#include "base/span.h"

/* A byte that is no part of a character has the code STRAY plus its value. */
enum { ASCII_COUNT = 128, STRAY = 0x110000 };

typedef struct {
	uint32_t code, size;
} Character;

typedef struct {
	const char *start, *end;
	bool is_bytes; /* a pattern that is not UTF-8 takes every byte for a character */
} Text;

Character wide_character_at(const Text *text, const char *at);
Character wide_character_before(const Text *text, const char *at);
bool splits_character(const Text *text, const char *at);

static inline Character character_at(const Text *text, const char *at)
{
	return *at & 0x80 ? wide_character_at(text, at) : (Character){(uint32_t)*at, 1};
}

static inline Character character_before(const Text *text, const char *at)
{
	return at[-1] & 0x80 ? wide_character_before(text, at) : (Character){(uint32_t)at[-1], 1};
}

static inline bool is_between_characters(const Text *text, const char *at)
{
	return (*at & 0xc0) != 0x80 || !splits_character(text, at);
}

typedef struct {
	uint32_t low, high;
} CodeRange;

/* Zero-initialise it, add to it, then finish it. */
typedef struct {
	Span spelling;
	CodeRange *ranges;
	size_t range_count, range_room;
	uint32_t classes;
	bool is_negated;
	bool has_ascii[ASCII_COUNT];
} CharacterSet;

void set_add_range(CharacterSet *set, uint32_t low, uint32_t high);
/* False if POSIX has no class of that name. */
bool set_add_class(CharacterSet *set, Span name);
void set_finish(CharacterSet *set);
bool set_has(const CharacterSet *set, uint32_t code);
/* Whether it may tell one character beyond ASCII from another. If not, it has all or none. */
bool set_divides_wide(const CharacterSet *set);

/* What lies on one side of a place. */
typedef enum { SIDE_OTHER, SIDE_WORD, SIDE_EDGE, SIDE_COUNT } Side;
typedef enum { AT_START, AT_END, AT_WORD_EDGE, OFF_WORD_EDGE, AT_WORD_START, AT_WORD_END } Anchor;

bool is_wide_letter(uint32_t code);

static inline Side side_of(uint32_t code)
{
	const bool is_word =
		code < ASCII_COUNT ? ((code | 0x20) - 'a' < 26) | (code - '0' < 10) | (code == '_')
				   : is_wide_letter(code);
	return is_word ? SIDE_WORD : SIDE_OTHER;
}

static inline bool anchor_holds(Anchor anchor, Side before, Side after)
{
	const bool is_edge = (before == SIDE_WORD) != (after == SIDE_WORD);
	switch (anchor) {
	case AT_START:
		return before == SIDE_EDGE;
	case AT_END:
		return after == SIDE_EDGE;
	case AT_WORD_EDGE:
		return is_edge;
	case OFF_WORD_EDGE:
		return !is_edge;
	default:
		return is_edge && (anchor == AT_WORD_START ? after : before) == SIDE_WORD;
	}
}

#endif
