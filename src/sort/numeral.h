/*
 * Numbers encoded as bytes that compare as they do. No code is the start of another, so more may
 * follow it. Texts are padded, and each function returns where its reading ended.
 */
#ifndef MR_SORT_NUMERAL_H
#define MR_SORT_NUMERAL_H

#include "base/buffer.h"

/* As sort -n: the count of whole digits, each digit plus one in half a byte, and a zero half. */
const char *add_number(Buffer *to, Span text);
/* As sort -h. */
const char *add_size(Buffer *to, Span text, bool folds);
/* As sort -g. */
const char *add_general(Buffer *to, Span text);

/* Reverses the order of the code that starts at `from`. */
void invert(Buffer *key, size_t from);

enum { NUMBER_ZERO = 0x80, MOST_SHORT_DIGITS = 13 };

typedef struct {
	uint64_t bytes; /* the first is highest; those past the size mean nothing */
	size_t size;
} ShortCode;

/* How many of the eight bytes are digits, from the first on. */
ALWAYS_INLINE size_t leading_digits(uint64_t word)
{
	const uint64_t values = word ^ UINT64_C(0x3030303030303030);
	const uint64_t others =
		((values + UINT64_C(0x7676767676767676)) | values) & UINT64_C(0x8080808080808080);
	return others ? (size_t)__builtin_ctzll(others) / 8 : 8;
}

/* The low halves of the eight bytes, in the top of a word, the first highest. */
ALWAYS_INLINE uint64_t pack_halves(uint64_t word)
{
	const uint64_t halves = __builtin_bswap64(word) & UINT64_C(0x0f0f0f0f0f0f0f0f);
	const uint64_t pairs = (halves | halves >> 4) & UINT64_C(0x00ff00ff00ff00ff);
	const uint64_t fours = (pairs | pairs >> 8) & UINT64_C(0x0000ffff0000ffff);
	return (fours | fours >> 16) << 32;
}

ALWAYS_INLINE uint64_t top_halves(size_t count)
{
	return ~(UINT64_MAX >> (4 * count));
}

/* What add_number adds, with no loop. False unless the text is a short, plain number and no more.
 */
ALWAYS_INLINE bool encode_short_number(Span text, ShortCode *code)
{
	const bool negative = text.size > 0 && text.data[0] == '-';
	text = span_after(text, negative);
	const uint64_t front = load_little(text.data);
	const size_t first = min_size(leading_digits(front), text.size);
	const bool has_point = first < text.size && text.data[first] == '.';
	const uint64_t back = load_little(text.data + first + has_point);
	const size_t second = text.size - first - has_point;
	const bool has_zero = first > 0 && (char)front == '0';
	if (UNLIKELY(second > leading_digits(back) || first + second > MOST_SHORT_DIGITS ||
	             (has_zero && first > 1)))
		return false;
	const size_t whole = (has_point ? first : first + second) - has_zero;
	const uint64_t digits = ((pack_halves(front) & top_halves(first)) |
	                         (pack_halves(back) & top_halves(second)) >> (4 * first))
	                        << (4 * has_zero);
	if (UNLIKELY(digits == 0)) {
		*code = (ShortCode){(uint64_t)NUMBER_ZERO << 56, 1};
		return true;
	}
	const size_t count = max_size(whole, 16 - (size_t)__builtin_ctzll(digits) / 4);
	const uint64_t raised = digits + (UINT64_C(0x1111111111111111) & top_halves(count));
	const uint64_t bytes = (uint64_t)(NUMBER_ZERO + 1 + whole) << 56 | raised >> 8;
	*code = (ShortCode){negative ? ~bytes : bytes, 2 + count / 2};
	return true;
}

#endif
