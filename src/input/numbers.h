/* --numbers: decimal commas, thousands marks and a unit, learnt from an example. */
#ifndef MR_INPUT_NUMBERS_H
#define MR_INPUT_NUMBERS_H

#include "base/buffer.h"

/* Fails unless the given example shows which mark is which. */
void numbers_learn(const char *given);
bool numbers_are_rewritten(void);
/* Adds padded lines of TSV, with each field that is wholly such a number written plainly. */
void numbers_rewrite(Span lines, Buffer *to);

#endif
