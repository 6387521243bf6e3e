#include "expr/tree.h"

#include "base/message.h"
#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>

/* How many characters are shown on each side of a mistake. */
enum { CONTEXT = 32 };

Node *node_new(NodeKind kind, const Origin *origin, Span source, Node *first)
{
	Node *node = allocate(1, sizeof *node);
	*node = (Node){.kind = kind, .origin = origin, .source = source};
	if (first)
		node_add(node, first);
	return node;
}

void node_add(Node *node, Node *operand)
{
	node->operands = grow(node->operands, &node->capacity, node->count + 1, sizeof(Node *));
	node->operands[node->count++] = operand;
}

void fail_at(const Origin *origin, Span place, const char *format, ...)
{
	char problem[KIB];
	va_list arguments;
	va_start(arguments, format);
	(void)vsnprintf(problem, sizeof problem, format, arguments);
	va_end(arguments);

	const size_t column = utf8_length(span_between(origin->text.data, place.data));
	const size_t indent = min_size(column, CONTEXT);
	const Span from = utf8_skip(origin->text, column - indent);
	const Span after = utf8_skip(from, indent + CONTEXT);
	Buffer shown = {0}, marks = {0};
	/* An escape would move the text away from its mark. */
	for (const char *at = from.data; at < after.data; at++)
		buffer_add_byte(&shown, (char)((unsigned char)*at < ' ' ? ' ' : *at));
	for (size_t i = clamp_size(utf8_length(place), 1, CONTEXT); i > 0; i--)
		buffer_add_byte(&marks, '^');
	warn("%s: character %zu: %s", origin->option, column + 1, problem);
	warn("%s%s%s", column > indent ? "... " : "    ", buffer_text(&shown),
	     after.size > 0 ? " ..." : "");
	fail_usage("    %*s%s", (int)indent, "", buffer_text(&marks));
}
