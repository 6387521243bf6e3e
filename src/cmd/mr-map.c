#include "base/ending.h"
#include "base/settings.h"
#include "counters/matches.h"
#include "map/engine.h"
#include "record/rejects.h"
#include "tool/tool.h"

enum { COUNT = LONG_ONLY };

static Mapper mapper;

static void take_option(int id, const char *argument)
{
	if (id == COUNT)
		add_match_counter(argument);
}

static const OptionSet own_options = {
	(const Option[]){
		{COUNT, "count", "GROUP,NAME=ERE", "count matches in the input; may be repeated"},
		{0},
	},
	take_option};

static const Syntax syntax = {
	.usage = "usage: mr-map [options] MAPPER [FILE...]\n"
		 "Turns lines into records. MAPPER is one of:\n"
		 "  words        WORD<tab>1 for each word\n"
		 "  lines        each line\n"
		 "  fields LIST  the chosen fields, such as 3,5-7,9-\n",
	.sets = (const OptionSet *const[]){&own_options, &bad_record_options, &common_options,
                                           NULL},
};

int main(int argc, char **argv)
{
	Operands operands = stage_parse("mr-map", &syntax, argc, argv);
	mapper = take_mapper(&operands);
	dialect.reads_cr_lines = true;
	stage_begin(ROLE_MAP, mapper.type->name, inputs_named(operands));
	map_source(mapper, &stage.reader.source, thread_count(), &stage.meter.sink, &stage_tally,
	           &rejects_sink);
	stage_finish();
	end_tool(0);
}
