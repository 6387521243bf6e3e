/* Expressions with back-references, which the C library matches. */
#ifndef MR_REGEX_BACKREFS_H
#define MR_REGEX_BACKREFS_H

#include "regex/nfa.h"

typedef struct Backrefs Backrefs;

/* Sets `*problem` if the C library refuses the expression. */
Backrefs *backrefs_new(Syntax *syntax, const char **problem);
void backrefs_free(Backrefs *self);
void backrefs_start(Backrefs *self, const Text *text);
/* The first match at or after `from`. */
bool backrefs_find(Backrefs *self, const char *from, Capture *captures);

#endif
