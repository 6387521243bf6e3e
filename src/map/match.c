/* match ERE and parse ERE: a record for each match, or for each line. */
#include "map/mapper.h"

#include "base/message.h"
#include "regex/pattern.h"

/* Fails if the expression is not valid. */
static size_t count_groups(const char *expression)
{
	Pattern *pattern = pattern_new(expression);
	const size_t count = pattern_group_count(pattern);
	pattern_free(pattern);
	return count;
}

static const void *plan_match(const char *expression, Scope *scope)
{
	(void)scope;
	count_groups(expression);
	return expression;
}

static const void *plan_parse(const char *expression, Scope *scope)
{
	(void)scope;
	if (count_groups(expression) == 0)
		fail_usage("parse: '%s' has no group; put ( ) around each field to keep",
		           expression);
	return expression;
}

static Pattern *own_pattern(const char *expression, Pattern **state)
{
	if (!*state)
		*state = pattern_new(expression);
	return *state;
}

static void release_pattern(void *state)
{
	pattern_free(*(Pattern **)state);
}

/* Prints the next match that is not empty; false if there is none. */
static bool print_next_match(Pattern *pattern, Span record, MapOutput *output)
{
	do
		if (!pattern_next(pattern))
			return false;
	while (pattern_group(pattern, 0).size == 0);
	Buffer *out = &output->lane->buffer;
	const size_t groups = pattern_group_count(pattern);
	if (groups == 1 && pattern_group(pattern, 1).size == 0)
		warning_note(output->warnings, WARN_EMPTY_GROUP, record);
	if (groups == 0) {
		add_field(out, pattern_group(pattern, 0));
		buffer_add_text(out, "\t1\n");
	}
	for (size_t group = 1; group <= groups; group++) {
		add_field(out, pattern_group(pattern, group));
		buffer_add_byte(out, group < groups ? '\t' : '\n');
	}
	lane_relieve(output->lane);
	return true;
}

static void map_match(const void *plan, void *state, const Rows *rows, MapOutput *output)
{
	Pattern *pattern = own_pattern(plan, state);
	for (size_t row = 0; row < rows->count; row++) {
		pattern_start(pattern, rows->columns->cells[row]);
		while (print_next_match(pattern, rows->records[row], output))
			continue;
	}
}

static void map_parse(const void *plan, void *state, const Rows *rows, MapOutput *output)
{
	Pattern *pattern = own_pattern(plan, state);
	for (size_t row = 0; row < rows->count; row++) {
		pattern_start(pattern, rows->columns->cells[row]);
		if (!print_next_match(pattern, rows->records[row], output))
			bad_add(output->bad,
			        (BadRecord){.reason = NO_MATCH, .record = rows->records[row]});
	}
}

const MapperType match_mapper = {
	.name = "match",
	.argument = "a regular expression",
	.plan = plan_match,
	.state_size = sizeof(Pattern *),
	.map_rows = map_match,
	.release = release_pattern,
	.takes_empty_rows = true,
	.ignores_columns = true,
};

const MapperType parse_mapper = {
	.name = "parse",
	.argument = "a regular expression with groups",
	.plan = plan_parse,
	.state_size = sizeof(Pattern *),
	.map_rows = map_parse,
	.release = release_pattern,
};
