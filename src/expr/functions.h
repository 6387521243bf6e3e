/* The table of functions. */
#ifndef MR_EXPR_FUNCTIONS_H
#define MR_EXPR_FUNCTIONS_H

#include "expr/function.h"

/* Ends with a NULL usage. Those with no `apply` are the checker's own. */
extern const Function functions[];

Span function_name(const Function *function);
/* In any case; NULL if there is none. */
const Function *function_named(Span name);

#endif
