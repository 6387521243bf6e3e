#include "expr/explain.h"

#include "base/message.h"
#include "input/hints.h"

enum { MOST_SHOWN = 4 };

/* Parts of an expression, and their values. */
typedef struct {
	const Node *nodes[MOST_SHOWN];
	Span texts[MOST_SHOWN];
	size_t count;
} Shown;

static void list_fields(Shown *shown, const Node *node, const Rows *rows, size_t row)
{
	for (size_t i = 0; i < node->count; i++)
		list_fields(shown, node->operands[i], rows, row);
	bool is_new = node->kind == NODE_FIELD && shown->count < MOST_SHOWN;
	for (size_t i = 0; i < shown->count; i++)
		is_new &= shown->nodes[i]->kind != NODE_FIELD ||
		          shown->nodes[i]->column != node->column;
	if (!is_new)
		return;
	shown->nodes[shown->count] = node;
	shown->texts[shown->count++] = rows->columns[node->column].cells[row];
}

static void add_shown(Buffer *to, const Shown *shown)
{
	for (size_t i = 0; i < shown->count; i++) {
		buffer_format(to, "%s %s is ",
		              i == 0                 ? ", where"
		              : i + 1 < shown->count ? ","
		                                     : " and",
		              excerpt(shown->nodes[i]->source));
		if (shown->texts[i].size > 0)
			buffer_format(to, "'%s'", excerpt(shown->texts[i]));
		else
			buffer_add_text(to, "missing");
	}
}

void explain_fields(Buffer *to, const Node *node, const Rows *rows, size_t row)
{
	Shown shown = {0};
	list_fields(&shown, node, rows, row);
	add_shown(to, &shown);
}

/* Whether the first operand is text that neither the record nor the expression shows. */
static bool takes_computed_text(const Node *node)
{
	const Node *first = node->operands[0];
	return first->type == TYPE_TEXT && first->kind != NODE_FIELD &&
	       first->kind != NODE_LITERAL && !span_equal(first->source, node->source);
}

static void add_cure(Buffer *to, Span cure, const Node *node)
{
	const Node *argument = node->operands[0];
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

void explain_fault(Buffer *to, const Fault *fault, const Node *node, Value first, const Rows *rows,
                   size_t row)
{
	const Node *operand = node->kind == NODE_CONVERT ? node->operands[0] : node;
	if (operand->kind == NODE_FIELD) {
		buffer_format(to, "field %s is %s: '%s', in '%s'", excerpt(operand->source),
		              fault->problem, excerpt(rows->columns[operand->column].cells[row]),
		              excerpt(node->source));
	} else {
		buffer_format(to, "%s in '%s'", fault->problem, excerpt(node->source));
		Shown shown = {0};
		if (takes_computed_text(node))
			shown = (Shown){{node->operands[0]}, {first.text}, 1};
		list_fields(&shown, node, rows, row);
		add_shown(to, &shown);
	}
	buffer_add_text(to, "; ");
	add_cure(to, span_of(fault->cure ? fault->cure : SKIP_HINT), node);
}
