#include "expr/explain.h"

#include "base/message.h"
#include "input/hints.h"

enum { MOST_SHOWN = 4 };

typedef struct {
	const Node *items[MOST_SHOWN];
	size_t count;
} Shown;

static void list_fields(Shown *shown, const Node *node)
{
	for (size_t i = 0; i < node->count; i++)
		list_fields(shown, node->operands[i]);
	bool is_new = node->kind == NODE_FIELD && shown->count < MOST_SHOWN;
	for (size_t i = 0; i < shown->count; i++)
		is_new &= shown->items[i]->column != node->column;
	if (is_new)
		shown->items[shown->count++] = node;
}

void explain_fields(Buffer *to, const Node *node, const Rows *rows, size_t row)
{
	Shown shown = {0};
	list_fields(&shown, node);
	for (size_t i = 0; i < shown.count; i++) {
		const Span cell = rows->columns[shown.items[i]->column].cells[row];
		buffer_format(to, "%s %s is ",
		              i == 0                ? ", where"
		              : i + 1 < shown.count ? ","
		                                    : " and",
		              excerpt(shown.items[i]->source));
		if (cell.size > 0)
			buffer_format(to, "'%s'", excerpt(cell));
		else
			buffer_add_text(to, "missing");
	}
}

static void add_cure(Buffer *to, Span cure, const Node *node)
{
	const Node *argument = node->count > 0 ? node->operands[0] : node;
	/* What the checker put in has the source of the call itself. */
	while (argument->count > 0 && span_equal(argument->source, node->source))
		argument = argument->operands[0];
	while (cure.size > 0) {
		if (span_skip(&cure, "{f}")) {
			buffer_add(to, node->name);
		} else if (span_skip(&cure, "{x}")) {
			buffer_add_text(to, excerpt(argument->source));
		} else {
			buffer_add_byte(to, cure.data[0]);
			cure = span_after(cure, 1);
		}
	}
}

void explain_fault(Buffer *to, const Fault *fault, const Node *node, const Rows *rows, size_t row)
{
	const Node *operand = node->kind == NODE_CONVERT ? node->operands[0] : node;
	if (operand->kind == NODE_FIELD) {
		buffer_format(to, "field %s is %s: '%s', in '%s'", excerpt(operand->source),
		              fault->problem, excerpt(rows->columns[operand->column].cells[row]),
		              excerpt(node->source));
	} else {
		buffer_format(to, "%s in '%s'", fault->problem, excerpt(node->source));
		explain_fields(to, node, rows, row);
	}
	buffer_add_text(to, "; ");
	add_cure(to, span_of(fault->cure ? fault->cure : SKIP_HINT), node);
}
