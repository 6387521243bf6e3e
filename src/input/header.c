#include "input/header.h"

#include "base/message.h"
#include "input/hints.h"
#include "input/log.h"
#include "input/reader.h"
#include "input/warnings.h"

#include <inttypes.h>
#include <stdlib.h>

static Span header_of(const Input *input)
{
	return (Span){input->header.data, input->header.size - 1};
}

void read_schema(Schema *schema, const Input *input)
{
	schema_free(schema);
	*schema = (Schema){.file = input->name, .line = input->header_line};
	const LogLayout *log = input->dialect->log;
	for (size_t i = 0; log && i < log->fields.count; i++)
		schema_add(schema, log->fields.names[i]);
	if (input->dialect->format->picker)
		return;
	Fields fields = {.dialect = input->dialect};
	if (input->header.size > 0 && input->dialect->format->split(&fields, header_of(input)))
		fail_data("%s:%" PRIu64 ": broken quoting in the header '%s'; %s", input->name,
		          input->header_line, excerpt(header_of(input)),
		          quoting_hint(input->dialect, header_of(input)));
	for (size_t i = 0; i < fields.count; i++)
		schema_add(schema, fields.items[i]);
	fields_free(&fields);
}

/* In a map task, standard input comes from a file that the task knows. */
static const char *path_of(const Input *input)
{
	const char *file = environment("mapreduce_map_input_file");
	return file && strcmp(input->path, "-") == 0 ? file : input->path;
}

Selector resolve_in(Selector selector, const Schema *schema, const Input *input)
{
	if (selector.kind == SELECT_NAMED && !names_own_fields(input->dialect) &&
	    !schema_resolve(schema, &selector))
		schema_fail_unknown(schema, selector.text, name_hint(input, schema, selector.text));
	if (selector.kind == SELECT_FILE)
		selector.text = span_of(path_of(input));
	return selector;
}

/* The fields that a column stands for, if it goes by place. */
static Range places_wanted(const Selector *column)
{
	if (column->kind == SELECT_LINE || column->kind == SELECT_LAST)
		return (Range){0, SIZE_MAX};
	return column->kind == SELECT_NUMBERED ? column->fields : (Range){0, 0};
}

static size_t namesake_in(const Schema *own, const Schema *model, size_t column)
{
	const Span name = schema_name(model, column);
	if (column < own->count &&
	    schema_difference(own, model, (Range){column, column + 1}) == SIZE_MAX)
		return column;
	return name.size > 0 && schema_has(own, name) ? schema_column(own, name) : SIZE_MAX;
}

static void require_match(Selector wanted, const size_t *places, const Schema *own,
                          const Input *input)
{
	const Schema *model = input->dialect->model;
	wanted = resolve_in(wanted, model, input);
	const Range range = places_wanted(&wanted);
	for (size_t i = range.first; i < min_size(range.end, model->count); i++)
		if (places[i] == SIZE_MAX)
			schema_fail_unknown(
				own, schema_name(model, i),
				format_text("; it is column %zu of %s", i + 1, model->file));
	if (range.end > model->count && own->count > model->count)
		fail_data("%s:%" PRIu64 ": the header has %zu columns, and that of %s has %zu; "
		          "choose those that both have, as in fields NAME,NAME",
		          own->file, own->line, own->count, model->file, model->count);
}

size_t *match_columns(const Selectors *wanted, const Schema *own, const Input *input)
{
	const Schema *model = input->dialect->model;
	bool differs = false;
	for (size_t i = 0; model && i < wanted->count; i++)
		differs |=
			schema_difference(own, model, places_wanted(&wanted->items[i])) != SIZE_MAX;
	if (!differs)
		return NULL;
	size_t *places = allocate(model->count, sizeof *places);
	for (size_t i = 0; i < model->count; i++)
		places[i] = namesake_in(own, model, i);
	for (size_t i = 0; i < wanted->count; i++)
		require_match(wanted->items[i], places, own, input);
	return places;
}

void resolve_styled(Selectors *fields, const Schema *schema, const Input *input)
{
	const Selectors *listed = &input->dialect->number_rules.fields;
	fields->count = 0;
	for (size_t i = 0; i < listed->count; i++)
		selectors_add(fields, resolve_in(listed->items[i], schema, input));
}

bool gives_names(const Dialect *dialect)
{
	return dialect->format->picker || dialect->has_header;
}

char *placeless_fault(const Dialect *dialect, const Selector *selector)
{
	if (!names_own_fields(dialect) ||
	    (selector->kind != SELECT_NUMBERED && selector->kind != SELECT_LAST))
		return NULL;
	return format_text(
		"'%s' goes by place, and under %s fields have only names; with select, $0 "
		"is the line and ${1} the key 1",
		excerpt(selector->spelling), dialect->format->picker->option);
}

void check_wanted(const Selectors *wanted, const Dialect *dialect)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (placeless_fault(dialect, &wanted->items[i]))
			fail_usage("fields: %s", placeless_fault(dialect, &wanted->items[i]));
	for (size_t i = 0; dialect->log && i < wanted->count; i++)
		if (log_field_fault(dialect->log, &wanted->items[i]))
			fail_usage("fields: %s", log_field_fault(dialect->log, &wanted->items[i]));
	for (size_t i = 0; i < wanted->count; i++)
		if (wanted->items[i].kind == SELECT_NAMED && !gives_names(dialect))
			fail_usage("fields: '%s' is not a field number; a name needs -H, which "
			           "reads the first line as a header, or --json, --logfmt or --log",
			           excerpt(wanted->items[i].spelling));
}

static bool has_name(const Selectors *list, Span name)
{
	for (size_t i = 0; i < list->count; i++)
		if ((list->items[i].kind == SELECT_NAMED ||
		     list->items[i].kind == SELECT_ELEMENT) &&
		    span_equal(list->items[i].text, name))
			return true;
	return false;
}

void check_styled(const Selectors *wanted, const Dialect *dialect)
{
	const Selectors *listed = &dialect->number_rules.fields;
	for (const Selector *field = listed->items; field && field < listed->items + listed->count;
	     field++) {
		if (dialect->log && log_field_fault(dialect->log, field))
			fail_usage("--numbers: %s", log_field_fault(dialect->log, field));
		if (field->kind == SELECT_NAMED && !gives_names(dialect))
			fail_usage("--numbers: '%s' is not a field number; a name needs -H",
			           excerpt(field->spelling));
		/* No header could show that it is mistyped. */
		if (names_own_fields(dialect) && !has_name(wanted, field->text))
			fail_usage("--numbers: '%s' is not the name of a field that this job reads",
			           excerpt(field->spelling));
	}
}

static void check_column(Selector wanted, const Input *input, const Schema *own,
                         const Schema *model)
{
	const Range range = wanted.kind == SELECT_LINE ? (Range){0, SIZE_MAX} : wanted.fields;
	const size_t column = schema_difference(own, model, range);
	(void)resolve_in(wanted, own, input);
	if (column != SIZE_MAX && !input->dialect->model)
		warn_once("headers",
		          "%s:%" PRIu64
		          ": the headers differ: column %zu is '%s' here and '%s' in %s; "
		          "choose columns by name, as in mr-map -H fields NAME,NAME",
		          own->file, own->line, column + 1, excerpt(schema_name(own, column)),
		          excerpt(schema_name(model, column)), model->file);
}

void check_headers(const Selectors *wanted, Inputs inputs, Input first)
{
	if (inputs.count == 0 || !first.dialect->has_header)
		return;
	Schema model = {0}, own = {0};
	Selectors styled = {0};
	if (first.path != inputs.items[0].path && wanted->count > 0)
		(void)read_header_ahead(&first, NULL);
	read_schema(&model, &first);
	for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
		if (input->header.size == 0)
			continue;
		if (model.count == 0)
			read_schema(&model, input);
		read_schema(&own, input);
		warn_of_header_quotes(input);
		warn_of_idle_header(input);
		resolve_styled(&styled, &own, input);
		free(match_columns(wanted, &own, input));
		for (size_t i = 0; i < wanted->count; i++)
			check_column(wanted->items[i], input, &own, &model);
	}
	free(styled.items);
	schema_free(&model);
	schema_free(&own);
	buffer_free(&first.header);
}
