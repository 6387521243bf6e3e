#include "base/ending.h"
#include "base/message.h"
#include "counters/read/command.h"
#include "sys/limits.h"
#include "tool/tool.h"

#include <unistd.h>

/* The first is the default. */
static const Command *const commands[] = {
	&show_command, &get_command,   &add_command,  &check_command,
	&run_command,  &tasks_command, &flow_command, &audit_command,
};

static bool has_early_option;

static void take_counters(void *target, int id, const char *argument)
{
	(void)target;
	(void)id;
	counters_option = argument;
}

static const OptionSet shared_options = {
	(const Option[]){
		{LONG_ONLY, "counters", "FILE", "the counter file (default $MR_COUNTERS)"},
		{0},
	},
	take_counters};

/* Before the command word, an option can only be the default command's. */
static void take_early_option(void *target, int id, const char *argument)
{
	(void)target;
	has_early_option = true;
	commands[0]->options->take(NULL, id, argument);
}

static Operands parse(Buffer *usage, const OptionSet *own, int argc, char **argv)
{
	const Syntax syntax = {buffer_text(usage),
	                       (const BoundOptions[]){{&shared_options, NULL}, {own, NULL}, {0}},
	                       true};
	const Operands operands = parse_options(&syntax, argc, argv);
	buffer_free(usage);
	return operands;
}

static Operands parse_up_to_command(int argc, char **argv)
{
	Buffer usage = {0};
	buffer_add_text(&usage, "usage: mr-counters [COMMAND] [options] [OPERAND...]\n"
	                        "Reads and adds to the counters that the tools report.\n\n"
	                        "commands (the first is the default; each has its own --help):\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		buffer_format(&usage, "  %s %s\n      %s\n", commands[i]->name,
		              commands[i]->synopsis, commands[i]->summary);
	const OptionSet early = {commands[0]->options->options, take_early_option};
	return parse(&usage, &early, argc, argv);
}

/* `words` start with the command's name. */
static Operands parse_command(const Command *command, Operands words)
{
	if (has_early_option && command != commands[0])
		fail_usage("only --counters may come before '%s'", command->name);
	Buffer usage = {0};
	buffer_format(&usage, "usage: mr-counters %s %s\n%s\n", command->name, command->synopsis,
	              command->summary);
	return parse(&usage, command->options, (int)words.count, words.words);
}

/* NULL if the word is a file for the default command. */
static const Command *command_named(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(word, commands[i]->name) == 0)
			return commands[i];
	if (strcmp(word, "-") != 0 && access(word, F_OK) != 0)
		fail_usage("%s: no such command or file; see mr-counters --help", word);
	return NULL;
}

int main(int argc, char **argv)
{
	tool_start("mr-counters");
	Operands operands = parse_up_to_command(argc, argv);
	const Command *command = operands.count > 0 ? command_named(operands.words[0]) : NULL;
	if (command)
		operands = parse_command(command, operands);
	limits_set((Limits){0});
	end_tool((command ? command : commands[0])->run(operands));
}
