#include "expr/functions.h"

const Function functions[] = {
	{"if(test, a, b)", "b..", TYPE_FIELD, .apply = NULL},
	{"coalesce(a, b, ...)", "..*", TYPE_FIELD, .apply = NULL},
	{"num(x)", ".", TYPE_NUMBER, .apply = NULL},
	{"text(x)", "a", TYPE_TEXT, .apply = NULL},

	/* Numbers */

	/* Text */

	/* Time */

	{0},
};

Span function_name(const Function *function)
{
	return (Span){function->usage, strcspn(function->usage, "(")};
}

const Function *function_named(Span name)
{
	for (const Function *function = functions; function->usage; function++)
		if (span_equal_folded(name, function_name(function)))
			return function;
	return NULL;
}
