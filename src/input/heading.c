#include "input/heading.h"

#include "base/message.h"
#include "input/reader.h"
#include "number/decimal.h"

#include <inttypes.h>

static Schema schema_of(const Input *input)
{
	Schema schema = {.file = input->name, .line = input->header_line};
	Span rest = {input->header.data, input->header.size - 1};
	for (bool more = true; more;) {
		more = span_has(rest, '\t');
		schema_add(&schema, span_cut(&rest, '\t'));
	}
	return schema;
}

const Input *first_with_header(Inputs inputs, Tally *tally)
{
	for (size_t i = 0; i < inputs.count; i++) {
		read_header_ahead(&inputs.items[i], tally);
		if (inputs.items[i].header.size > 0)
			return &inputs.items[i];
	}
	return NULL;
}

void warn_of_numeric_name(const Schema *schema, const char *cure)
{
	Arena arena = {0};
	for (size_t i = 0; i < schema->count; i++) {
		const Span name = schema_name(schema, i);
		Decimal number;
		if (name.size > 0 && decimal_parse(name, KIB, &arena, &number) == NUMBER_OK)
			warn_once("numeric-name",
			          "%s:%" PRIu64
			          ": the header holds the number %s, so it is probably a record; %s",
			          schema->file, schema->line, excerpt(name), cure);
	}
	arena_free(&arena);
}

bool heading_read(Heading *heading, Dialect *dialect, Inputs inputs, Tally *tally)
{
	dialect->has_header = true;
	const Input *first = first_with_header(inputs, tally);
	if (!first)
		return false;
	*heading = (Heading){buffer_span(&first->header), schema_of(first)};
	dialect->heading = heading;
	warn_of_numeric_name(&heading->schema, "give -N to every stage, or to none");
	return true;
}

void heading_check(const Heading *heading, const Input *input)
{
	const Schema *model = &heading->schema;
	Schema own = schema_of(input);
	const size_t column = schema_difference(&own, model, (Range){0, SIZE_MAX});
	if (column != SIZE_MAX)
		fail_data("%s:%" PRIu64 ": the headers differ: column %zu is '%s' here and '%s' in "
		          "%s; mr-map -N lines matches the columns of files by name",
		          own.file, own.line, column + 1, excerpt(schema_name(&own, column)),
		          excerpt(schema_name(model, column)), model->file);
	schema_free(&own);
}

size_t heading_column(const Heading *heading, Span name)
{
	const Schema *schema = &heading->schema;
	Selector selector = {SELECT_NAMED, .text = name, .spelling = name};
	if (!schema_resolve(schema, &selector))
		schema_fail_unknown(schema, name, "");
	return selector.fields.first;
}
