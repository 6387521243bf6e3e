#include "base/ending.h"
#include "base/message.h"
#include "counters/read/commands.h"
#include "sys/limits.h"
#include "tool/tool.h"

#include <unistd.h>

enum { COUNTERS = LONG_ONLY, FORMAT, DEFAULT, TASK, CHECK };

typedef struct {
	const char *name;
	const char *synopsis; /* what follows the name */
	const char *summary;
	const Option *options; /* besides --counters */
	int (*run)(const CommandOptions *options, Operands operands);
} Command;

typedef struct {
	CommandOptions options;
	bool has_format;
	size_t check_capacity;
} Arguments;

static const Option shared_options[] = {
	{COUNTERS, "counters", "FILE", "the counter file (default $MR_COUNTERS)"},
	{0},
};

static const Option show_options[] = {
	{FORMAT, "format", "FORMAT", "show as text (default), tsv or json"},
	{0},
};

static const Option get_options[] = {
	{DEFAULT, "default", "N", "print N if there is no such counter or file"},
	{0},
};

static const Option run_options[] = {
	{TASK, "task", "NAME", "replace earlier attempts of NAME (default: the -o path)"},
	{'o', "output", "FILE", "write to FILE, which appears only on success"},
	{CHECK, "check", "WORDS", "fail unless this check holds; may be repeated"},
	{'q', "quiet", NULL, "show neither progress nor the report"},
	{0},
};

/* The first is the default. */
static const Command commands[] = {
	{"show", "[--format FORMAT] [FILE...]", "Prints the totals, as Hadoop's job report does.",
         show_options, show_command},
	{"get", "[--default N] COUNTER",
         "Prints one total: of GROUP,NAME or NAME, or of a whole 'GROUP,'.", get_options,
         get_command},
	{"add", "GROUP,NAME [N]", "Adds N, or 1, to a counter.", NULL, add_command},
	{"check", "COUNTER OP LIMIT [COUNTER]",
         "Fails unless a total passes a test, such as -le 1% of another.", NULL, check_command},
	{"run", "[--task NAME] [-o FILE] [--check WORDS]... [-q] PIPELINE",
         "Runs a shell pipeline as one attempt, all or nothing.", run_options, run_command},
	{"tasks", "[FILE...]", "Lists each attempt and stage, with its state, time and records.",
         NULL, tasks_command},
	{"flow", "[FILE...]", "Draws where records were dropped, combined, spilled and sent.", NULL,
         flow_command},
	{"audit", "[FILE...]", "Fails if a combiner did not fit the reducer that it fed.", NULL,
         audit_command},
};

static TotalsFormat parse_format(const char *name)
{
	if (strcmp(name, "text") == 0)
		return FORMAT_REPORT;
	if (strcmp(name, "tsv") == 0)
		return isatty(STDOUT_FILENO) ? FORMAT_TERMINAL_TSV : FORMAT_TSV;
	if (strcmp(name, "json") == 0)
		return FORMAT_JSON;
	fail_usage("--format: '%s' is not text, tsv or json", name);
}

static void take_option(void *target, int id, const char *argument)
{
	Arguments *arguments = target;
	CommandOptions *options = &arguments->options;
	RunOptions *run = &options->run;
	if (id == COUNTERS) {
		options->counters_path = argument;
	} else if (id == FORMAT) {
		options->format = parse_format(argument);
		arguments->has_format = true;
	} else if (id == DEFAULT) {
		options->default_value = parse_counter_value(argument, "--default");
		options->has_default = true;
	} else if (id == TASK) {
		if (!*argument)
			fail_usage("--task: the name is empty");
		run->task_name = argument;
	} else if (id == CHECK) {
		run->checks = grow(run->checks, &arguments->check_capacity, run->check_count + 1,
		                   sizeof(Check));
		run->checks[run->check_count++] = check_parse(argument);
	} else if (id == 'o') {
		run->output_path = argument;
	} else {
		run->is_quiet = true;
	}
}

static Operands parse(Arguments *arguments, Buffer *usage, const Option *own, Operands words)
{
	const OptionSet shared_set = {shared_options, take_option}, own_set = {own, take_option};
	const BoundOptions sets[] = {
		{&shared_set, arguments}, {own ? &own_set : NULL, arguments}, {0}};
	const Operands operands = parse_options(&(Syntax){buffer_text(usage), sets, true},
	                                        (int)words.count, words.words);
	buffer_free(usage);
	return operands;
}

/* Before the command word, an option can only be the default command's. */
static Operands parse_up_to_command(Arguments *arguments, Operands words)
{
	Buffer usage = {0};
	buffer_add_text(&usage, "usage: mr-counters [COMMAND] [options] [OPERAND...]\n"
	                        "Reads and adds to the counters that the tools report.\n\n"
	                        "commands (the first is the default; each has its own --help):\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		buffer_format(&usage, "  %s %s\n      %s\n", commands[i].name, commands[i].synopsis,
		              commands[i].summary);
	return parse(arguments, &usage, commands[0].options, words);
}

/* `words` start with the command's name. */
static Operands parse_command(Arguments *arguments, const Command *command, Operands words)
{
	if (arguments->has_format && command != commands)
		fail_usage("only --counters may come before '%s'", command->name);
	Buffer usage = {0};
	buffer_format(&usage, "usage: mr-counters %s %s\n%s\n", command->name, command->synopsis,
	              command->summary);
	return parse(arguments, &usage, command->options, words);
}

/* NULL if the word is a file for the default command. */
static const Command *command_named(const char *word)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (strcmp(word, commands[i].name) == 0)
			return &commands[i];
	if (strcmp(word, "-") != 0 && access(word, F_OK) != 0)
		fail_usage("%s: no such command or file; see mr-counters --help", word);
	return NULL;
}

int main(int argc, char **argv)
{
	tool_start("mr-counters");
	Arguments arguments = {0};
	Operands operands = parse_up_to_command(&arguments, (Operands){argv, (size_t)argc});
	const Command *command = operands.count > 0 ? command_named(operands.words[0]) : NULL;
	if (command)
		operands = parse_command(&arguments, command, operands);
	limits_set((Limits){0});
	end_tool((command ? command : commands)->run(&arguments.options, operands));
}
