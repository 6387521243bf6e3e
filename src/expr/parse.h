/* From the text of expressions to trees. A mistake is a usage error that points at its place. */
#ifndef MR_EXPR_PARSE_H
#define MR_EXPR_PARSE_H

#include "expr/tree.h"

enum { LONGEST_EXPRESSION = 64 * KIB, DEEPEST_EXPRESSION = 200 };

/* What an argument may hold besides one expression. */
typedef enum {
	ALLOW_NAME = 1, /* EXPR as NAME */
	ALLOW_LIST = 2, /* several, with commas between them */
	ALLOW_STAR = 4, /* a *, which is one field that selects all of them */
} Allowed;

typedef struct {
	Node *node;
	Span source; /* of the expression alone */
	Span name;   /* after "as"; else its data is NULL */
} ExprItem;

typedef struct {
	ExprItem *items;
	size_t count; /* at least 1 */
	size_t capacity;
} ExprList;

/* `option` starts any message. It and the text must last. */
ExprList expr_parse(const char *option, Span text, unsigned allowed);

#endif
