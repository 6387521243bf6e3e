#include "counters/write/matches.h"

#include "base/message.h"

#include <stdlib.h>

typedef struct {
	Span group;
	Span name;
	const char *expression;
} Rule;

static Rule *rules;
static size_t rule_count, rule_capacity;

void add_match_counter(const char *argument)
{
	const char *comma = strchr(argument, ',');
	const char *equals = comma ? strchr(comma, '=') : NULL;
	if (!equals || comma == argument || equals == comma + 1)
		fail_usage("--count: '%s' is not GROUP,NAME=ERE", argument);
	const Rule rule = {span_between(argument, comma), span_between(comma + 1, equals),
	                   equals + 1};
	pattern_free(pattern_new(rule.expression));
	tally_count(&stage_tally, rule.group, rule.name, 0);
	rules = grow(rules, &rule_capacity, rule_count + 1, sizeof *rules);
	rules[rule_count++] = rule;
}

bool has_match_counters(void)
{
	return rule_count > 0;
}

static Pattern *pattern_for(Matches *matches, size_t rule)
{
	if (!matches->patterns) {
		matches->patterns = allocate(rule_count, sizeof(Pattern *));
		matches->counts = allocate(rule_count, sizeof *matches->counts);
		for (size_t i = 0; i < rule_count; i++)
			matches->patterns[i] = pattern_new(rules[i].expression);
	}
	return matches->patterns[rule];
}

void matches_count_all(Matches *matches, Span line)
{
	for (size_t i = 0; i < rule_count; i++) {
		Pattern *pattern = pattern_for(matches, i);
		int64_t found = 0;
		bool any = false;
		for (pattern_start(pattern, line); pattern_next(pattern); any = true)
			found += pattern_group(pattern, 0).size > 0;
		matches->counts[i] += found ? found : any;
	}
}

void matches_count_once(Matches *matches, Span key)
{
	for (size_t i = 0; i < rule_count; i++)
		if (pattern_matches(pattern_for(matches, i), key))
			matches->counts[i]++;
}

void matches_settle(Matches *matches, Tally *tally)
{
	for (size_t i = 0; i < rule_count && matches->counts; i++) {
		tally_count(tally, rules[i].group, rules[i].name, matches->counts[i]);
		matches->counts[i] = 0;
	}
}

void matches_free(Matches *matches)
{
	for (size_t i = 0; i < rule_count && matches->patterns; i++)
		pattern_free(matches->patterns[i]);
	free(matches->patterns);
	free(matches->counts);
	*matches = (Matches){0};
}
