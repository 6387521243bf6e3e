/* Reading and printing many decimals at once: eight at a time, where there are vectors. */
#ifndef MR_NUMBER_MANY_H
#define MR_NUMBER_MANY_H

#include "number/lanes.h"

/* What decimal_parse_short gives for each text, or NO_DECIMAL. */
void decimals_parse(const Span *texts, size_t count, Decimal *numbers);
/*
 * For texts of over 16 bytes, as programs print doubles: what decimal_parse gives for a short
 * number and then eight more digits, if that is narrow; else NO_DECIMAL. At most LONG_BATCH.
 */
enum { LONG_BATCH = 128 };
void decimals_parse_long(const Span *texts, size_t count, Decimal *numbers);
/* What decimal_text gives for each number. */
void decimals_print(const Decimal *numbers, size_t count, Arena *arena, Span *texts);

#ifdef has_lanes
ALWAYS_INLINE void load_number_words(NumberWords *words, size_t place, Span text, bool are_long)
{
	words->firsts[place] = load_little(text.data);
	if (are_long)
		words->seconds[place] = load_little(text.data + 8);
	words->sizes[place] = (uint32_t)text.size;
}

/*
 * As decimals_parse, for a multiple of eight texts and only if has_lanes. It reads up to 8 bytes
 * of each, or 16 if they `are_long`. Returns whether none gave NO_DECIMAL.
 */
bool parse_number_words(const NumberWords *words, size_t count, bool are_long, Decimal *numbers);
#endif

#endif
