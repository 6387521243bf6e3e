#include "aggregate/aggregate.h"

typedef struct {
	Sink sink;
	Visit *visit;
	void *context;
} Visitor;

static void visit_lines(Sink *sink, Span lines)
{
	const Visitor *visitor = (Visitor *)sink;
	while (lines.size > 0) {
		const Span text = span_cut(&lines, '\t');
		int64_t count = 0;
		(void)span_to_integer(span_cut(&lines, '\n'), &count);
		visitor->visit(visitor->context, (uint64_t)count, text);
	}
}

void save_token(void *tokens, uint64_t count, Span text)
{
	((Tokens *)tokens)->add(tokens, count, text);
}

void add_to_comma_list(void *list, uint64_t count, Span text)
{
	(void)count;
	CommaList *own = list;
	if (own->is_started)
		buffer_add_byte(&own->out->buffer, ',');
	own->is_started = true;
	buffer_add(&own->out->buffer, text);
	lane_relieve(own->out);
}

void visit_spilled(const Spool *spilled, Visit *visit, void *context)
{
	Visitor visitor = {{visit_lines}, visit, context};
	spool_replay(spilled, &visitor.sink);
}

void save_decimal(Tokens *tokens, uint64_t count, Decimal number)
{
	if (number == NO_DECIMAL)
		return;
	tokens->scratch.size = 0;
	decimal_format(&tokens->scratch, number);
	tokens->add(tokens, count, buffer_span(&tokens->scratch));
}

bool load_decimal(Span text, Store *store, Decimal *number)
{
	*number = decimal_parse_short(text);
	return *number != NO_DECIMAL ||
	       decimal_parse(text, WIDE_INPUT_DIGITS, &store->values, number) == NUMBER_OK;
}
