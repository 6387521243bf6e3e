/* match ERE and parse ERE: a record for each match, or for each line. */
#include "map/mapper.h"

#include "base/message.h"
#include "map/columns.h"
#include "map/escape.h"
#include "regex/pattern.h"

/* Fails if the expression is not valid. */
static size_t count_groups(const char *expression)
{
	Pattern *pattern = pattern_new(expression);
	const size_t count = pattern_group_count(pattern);
	pattern_free(pattern);
	return count;
}

static const void *plan_match(const char *expression)
{
	count_groups(expression);
	return expression;
}

static const void *plan_parse(const char *expression)
{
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

static bool find_nonempty(Pattern *pattern)
{
	while (pattern_next(pattern))
		if (pattern_group(pattern, 0).size > 0)
			return true;
	return false;
}

static void emit_match(MapOutput *output, const Pattern *pattern, Span line)
{
	Lane *lane = &output->lane;
	const size_t groups = pattern_group_count(pattern);
	if (groups == 1 && pattern_group(pattern, 1).size == 0)
		doubt(&output->doubts, DOUBT_EMPTY_GROUP, line.data);
	if (groups == 0) {
		add_as_field(&lane->buffer, pattern_group(pattern, 0));
		buffer_add_text(&lane->buffer, "\t1\n");
	}
	for (size_t group = 1; group <= groups; group++) {
		add_as_field(&lane->buffer, pattern_group(pattern, group));
		buffer_add_byte(&lane->buffer, group < groups ? '\t' : '\n');
	}
	lane_relieve(lane);
}

static void map_match(const void *plan, void *state, const Block *block, MapOutput *output)
{
	Pattern *pattern = own_pattern(plan, state);
	for (Span rest = block->text; rest.size > 0;) {
		const Span line = span_cut(&rest, '\n');
		pattern_start(pattern, line);
		while (find_nonempty(pattern))
			emit_match(output, pattern, line);
	}
}

static void map_parse(const void *plan, void *state, const Block *block, MapOutput *output)
{
	Pattern *pattern = own_pattern(plan, state);
	for (Span rest = block->text; rest.size > 0;) {
		const Span line = span_cut(&rest, '\n');
		pattern_start(pattern, line);
		if (line.size == 0)
			output->empty_lines++;
		else if (find_nonempty(pattern))
			emit_match(output, pattern, line);
		else
			bad_add(&output->bad, (BadRecord){.reason = NO_MATCH, .record = line});
	}
}

const MapperType match_mapper = {
	.name = "match",
	.argument = "a regular expression",
	.plan = plan_match,
	.state_size = sizeof(Pattern *),
	.map = map_match,
	.release = release_pattern,
};

const MapperType parse_mapper = {
	.name = "parse",
	.argument = "a regular expression with groups",
	.plan = plan_parse,
	.state_size = sizeof(Pattern *),
	.map = map_parse,
	.check_header = columns_compare_all,
	.release = release_pattern,
};
