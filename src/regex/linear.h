/*
 * The matcher for any expression and text, in linear time. One pass backwards leaves the DFA's
 * state at each place; then each match is a walk forwards that never takes a wrong turn.
 */
#ifndef MR_REGEX_LINEAR_H
#define MR_REGEX_LINEAR_H

#include "regex/nfa.h"

typedef struct Linear Linear;

Linear *linear_new(const Nfa *nfa);
void linear_free(Linear *self);

bool linear_matches(Linear *self, const Text *text);

/* Prepares for searches of `text` at or after `from`. */
void linear_start(Linear *self, const Text *text, const char *from);
/* The first match at or after `from`, which is not before the end of the last one. */
bool linear_find(Linear *self, const char *from, Capture *captures);

#endif
