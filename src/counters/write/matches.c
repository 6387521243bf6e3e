#include "counters/write/matches.h"

#include "base/message.h"

#include <stdlib.h>

void count_rules_add(CountRules *rules, const char *argument)
{
	const char *comma = strchr(argument, ',');
	const char *equals = comma ? strchr(comma, '=') : NULL;
	if (!equals || comma == argument || equals == comma + 1)
		fail_usage("--count: '%s' is not GROUP,NAME=ERE", argument);
	const CountRule rule = {span_between(argument, comma), span_between(comma + 1, equals),
	                        equals + 1};
	pattern_free(pattern_new(rule.expression));
	rules->items = grow(rules->items, &rules->capacity, rules->count + 1, sizeof rule);
	rules->items[rules->count++] = rule;
}

void count_rules_declare(const CountRules *rules, Tally *tally)
{
	for (size_t i = 0; i < rules->count; i++)
		tally_count(tally, rules->items[i].group, rules->items[i].name, 0);
}

static Pattern *pattern_for(Matches *matches, const CountRules *rules, size_t rule)
{
	if (!matches->rules) {
		*matches = (Matches){rules, allocate(rules->count, sizeof(Pattern *)),
		                     allocate(rules->count, sizeof(int64_t))};
		for (size_t i = 0; i < rules->count; i++)
			matches->patterns[i] = pattern_new(rules->items[i].expression);
	}
	return matches->patterns[rule];
}

void matches_count_all(Matches *matches, const CountRules *rules, Span line)
{
	for (size_t i = 0; i < rules->count; i++) {
		Pattern *pattern = pattern_for(matches, rules, i);
		int64_t found = 0;
		bool any = false;
		for (pattern_start(pattern, line); pattern_next(pattern); any = true)
			found += pattern_group(pattern, 0).size > 0;
		matches->counts[i] += found ? found : any;
	}
}

void matches_count_once(Matches *matches, const CountRules *rules, Span key)
{
	for (size_t i = 0; i < rules->count; i++)
		if (pattern_matches(pattern_for(matches, rules, i), key))
			matches->counts[i]++;
}

void matches_settle(Matches *matches, Tally *tally)
{
	for (size_t i = 0; matches->rules && i < matches->rules->count; i++) {
		const CountRule *rule = &matches->rules->items[i];
		tally_count(tally, rule->group, rule->name, matches->counts[i]);
		matches->counts[i] = 0;
	}
}

void matches_free(Matches *matches)
{
	for (size_t i = 0; matches->rules && i < matches->rules->count; i++)
		pattern_free(matches->patterns[i]);
	free(matches->patterns);
	free(matches->counts);
	*matches = (Matches){0};
}
