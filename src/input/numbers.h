/* --numbers: decimal commas, thousands marks and a unit, learnt from an example. */
#ifndef MR_INPUT_NUMBERS_H
#define MR_INPUT_NUMBERS_H

#include "base/memory.h"

/* The zero value rewrites nothing. */
typedef struct {
	char decimal_mark;
	const char *const *thousands_mark; /* its spellings, and then NULL */
	Span unit;                         /* such as a currency; empty if the example has none */
} NumberStyle;

/* Fails unless the example, which must last, shows which mark is which. */
NumberStyle number_style_of(const char *example);
/* A field that is wholly such a number, written plainly in the arena; any other as it is. */
Span number_rewritten(const NumberStyle *style, Span field, Arena *arena);

#endif
