#include "partition/choice.h"

#include "base/message.h"
#include "base/settings.h"

static size_t part_count;
static size_t given_key_fields; /* SIZE_MAX without -K */

static void take_option(int id, const char *argument)
{
	(void)id;
	part_count = parse_count(argument, 1, MOST_PARTS, "-p");
}

const OptionSet choice_options = {
	(const Option[]){
		{'p', "parts", "N", "make N parts, by Hadoop's hash of the key"},
		{0},
	},
	take_option};

void choice_begin(void)
{
	settings.key_fields = SIZE_MAX;
}

size_t choice_check(const char *rival)
{
	given_key_fields = settings.key_fields;
	if (given_key_fields == SIZE_MAX)
		settings.key_fields = 1;
	if (part_count == 0 && !rival)
		fail_usage("missing the number of parts; give -p N");
	return part_count;
}

Partitioner *choice_partitioner(Source **source)
{
	(void)source;
	return hash_partitioner(part_count, settings.key_fields);
}
