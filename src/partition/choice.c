#include "partition/choice.h"

#include "base/message.h"
#include "hadoop/pairs.h"
#include "input/reader.h"
#include "partition/sample.h"
#include "regex/pattern.h"
#include "sys/limits.h"

enum { RULE = LONG_ONLY, RANGE, CUTS };

static size_t part_count;
static size_t given_key_fields; /* SIZE_MAX without -K */
static KeyDefs keys;
static const char **rules;
static size_t rule_count, rule_capacity;
static const char *range_option; /* the one that asked for ranges */
static const char *cuts_path;
static Order order;
static Cuts cuts;

static void add_rule(const char *rule)
{
	/* Refuses a wrong one before any work is done. */
	pattern_free(pattern_new(rule));
	if (rule_count + 1 == MOST_PARTS)
		fail_usage("--rule: there can be at most %d parts", MOST_PARTS);
	rules = (const char **)grow((void *)rules, &rule_capacity, rule_count + 1, sizeof *rules);
	rules[rule_count++] = rule;
}

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	switch (id) {
	case 'p':
		part_count = parse_count(argument, 1, MOST_PARTS, "-p");
		break;
	case 'k':
		keydefs_parse(&keys, argument);
		break;
	case RULE:
		add_rule(argument);
		break;
	case CUTS:
		cuts_path = argument;
		range_option = "--cuts";
		break;
	default:
		range_option = "--range";
	}
}

const OptionSet choice_options = {
	(const Option[]){
		{'p', "parts", "N", "make N parts, by Hadoop's hash of the key"},
		{'k', "key", "KEYDEF", "hash, or order ranges by, these fields; may be repeated"},
		{RULE, "rule", "ERE", "make a part for keys that match; may be repeated"},
		{RANGE, "range", NULL, "give each part a range of keys, in mr-sort's order"},
		{CUTS, "cuts", "FILE", "as --range, but start parts at the keys in FILE"},
		{0},
	},
	take_option};

void choice_begin(void)
{
	settings.key_fields = SIZE_MAX;
}

static void refuse_together(const char *one, const char *other)
{
	if (one && other)
		fail_usage("%s and %s do not go together", one, other);
}

static void check_usage(const char *rival)
{
	const char *rule_option = rule_count ? "--rule" : NULL;
	const char *key_option = keys.count ? "-k" : NULL;
	refuse_together(rival, rule_option);
	refuse_together(rival, range_option);
	refuse_together(rival, key_option);
	refuse_together(rule_option, range_option);
	refuse_together(rule_option, key_option);
	if (rule_count && part_count && part_count != rule_count + 1)
		fail_usage("the rules make %zu parts, one each and one for the rest; leave out -p",
		           rule_count + 1);
	if (part_count == 0 && !rival && !rule_count)
		fail_usage("missing the number of parts; give -p N");
	if (cuts_path && strcmp(cuts_path, "-") == 0)
		fail_usage("--cuts needs a file; standard input is for records");
}

size_t choice_check(const char *rival)
{
	given_key_fields = settings.key_fields;
	if (given_key_fields == SIZE_MAX)
		settings.key_fields = 1;
	check_usage(rival);
	if (rule_count)
		part_count = rule_count + 1;
	if (range_option)
		order = order_by_keys(keys, 0, '\t', settings.key_fields);
	if (cuts_path)
		cuts_read(&cuts, cuts_path, &order, part_count);
	return part_count;
}

bool choice_has_rules(void)
{
	return rule_count > 0;
}

size_t choice_key_width(void)
{
	const size_t limit = range_option ? SIZE_MAX : given_key_fields;
	size_t width = keys.count ? 0 : settings.key_fields;
	for (size_t i = 0; i < keys.count; i++) {
		const KeyDef *key = &keys.items[i];
		const size_t open_end = limit == SIZE_MAX ? key->first_field : limit;
		width = max_size(width,
		                 min_size(key->last_field ? key->last_field : open_end, limit));
	}
	return width;
}

bool choice_skips_first_field(void)
{
	for (size_t i = 0; i < keys.count; i++)
		if (keys.items[i].first_field == 1)
			return false;
	return keys.count > 0;
}

/* No record can be placed before the last is seen, so they all wait in a spool. */
static Source *sample_source(Source *source)
{
	static Spool spool;
	static Reader reader;
	spool = spool_new(min_size(settings.memory / 8, 8 * (size_t)MIB));
	sample_cuts(&cuts, &order, part_count, source, &spool.sink);
	reader_reopen(&reader, stream_of_spool(&spool, 0, spool.size), NULL, 0, NULL);
	return &reader.source;
}

Partitioner *choice_partitioner(Source **source)
{
	if (rule_count)
		return rule_partitioner(rules, rule_count, settings.key_fields, thread_count());
	if (range_option && !cuts_path && part_count > 1)
		*source = sample_source(*source);
	if (range_option)
		return range_partitioner(part_count, &order, &cuts);
	if (pairs.is_on)
		return pair_partitioner(part_count, keys);
	if (keys.count)
		return keyfield_partitioner(part_count, keys, given_key_fields);
	return hash_partitioner(part_count, settings.key_fields);
}
