/* --numbers: decimal commas, thousands marks and a unit, learnt from an example. */
#ifndef MR_INPUT_NUMBERS_H
#define MR_INPUT_NUMBERS_H

#include "base/memory.h"
#include "field/selector.h"

/* The zero value rewrites nothing. */
typedef struct {
	char decimal_mark;
	const char *const *thousands_mark; /* its spellings, and then NULL */
	Span unit;                         /* such as a currency; empty if the example has none */
} NumberStyle;

/* The styles that lists give to some fields, one for each selector. Zero-initialise it. */
typedef struct {
	Selectors fields;
	NumberStyle *styles;
} NumberRules;

/* Reads [LIST=]EXAMPLE, which must last. Fails unless the example shows which mark is which. */
void take_numbers(NumberStyle *general, NumberRules *rules, const char *argument);
/* A field that is wholly such a number, written plainly in the arena; any other as it is. */
Span number_rewritten(const NumberStyle *style, Span field, Arena *arena);

#endif
