/* Numbers that a numeric key reads only in part, such as 7e-09 or 12,400 under n. */
#ifndef MR_SORT_MISREAD_H
#define MR_SORT_MISREAD_H

#include "input/block.h"

/* By the byte where the reading ended: false if number_goes_on is sure to be. */
extern const bool may_go_on[UINT8_MAX + 1];
/* Whether the number that starts `field` goes on at `stop`, where its reading ended. */
bool number_goes_on(Span field, const char *stop);
/* Warns, once in a run, of such a field in the block. An empty one is none. */
void warn_of_misread(const Block *block, Span field);

#endif
