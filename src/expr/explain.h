/* Says why an expression makes a record bad: the part that fails, its fields and their values. */
#ifndef MR_EXPR_EXPLAIN_H
#define MR_EXPR_EXPLAIN_H

#include "expr/tree.h"
#include "field/rows.h"

/* `first` is the value of the node's first operand. */
void explain_fault(Buffer *to, const Fault *fault, const Node *node, Value first, const Rows *rows,
                   size_t row);
/* Adds ", where price is '-3' and tax is missing", or nothing if the node has no field. */
void explain_fields(Buffer *to, const Node *node, const Rows *rows, size_t row);

#endif
