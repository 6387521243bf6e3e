/* Each command checks its operands, and returns the exit status. */
#include "base/message.h"
#include "counters/read/add.h"
#include "counters/read/audit.h"
#include "counters/read/format.h"
#include "counters/read/headers.h"
#include "counters/read/run.h"
#include "counters/read/views.h"
#include "sys/limits.h"
#include "tool/tool.h"

#include <inttypes.h>
#include <unistd.h>

enum { COUNTERS = LONG_ONLY, FORMAT, DEFAULT, AGAINST, TASK, CHECK };

typedef struct {
	const char *counters_path; /* of --counters, or NULL */
	bool has_format;           /* for show and diff */
	TotalsFormat format;
	bool has_default; /* for get */
	int64_t default_value;
	const char *against; /* for check; or NULL */
	RunOptions run;
	size_t check_capacity;
} CommandOptions;

typedef struct {
	const char *name;
	const char *synopsis; /* what follows the name */
	const char *summary;
	const Option *options; /* besides --counters */
	int (*run)(const CommandOptions *options, Operands operands);
} Command;

static const char *named_counter_file(const CommandOptions *options)
{
	return options->counters_path ? options->counters_path : environment("MR_COUNTERS");
}

static const char *required_counter_file(const CommandOptions *options)
{
	const char *path = named_counter_file(options);
	if (!path)
		fail_usage("no counter file is named; set MR_COUNTERS or use --counters FILE");
	return path;
}

/* Reads `files` or, if there are none, the named counter file. */
static Reports load_reports(const CommandOptions *options, Operands files)
{
	Reports reports = {0};
	if (files.count == 0)
		reports_read_path(&reports, required_counter_file(options));
	for (size_t i = 0; i < files.count; i++)
		reports_read_path(&reports, files.words[i]);
	reports_trust_attempts(&reports, environment("MR_ATTEMPT"));
	reports_resolve(&reports);
	return reports;
}

static void refuse_stdin_twice(const char *path, const char *other)
{
	if (strcmp(path, "-") == 0 && strcmp(other, "-") == 0)
		fail_usage("only one of the two files can be standard input");
}

static void refuse_operands(Operands operands)
{
	if (operands.count > 0)
		fail_usage("unexpected '%s'; put options first, and quote a name that has spaces",
		           operands.words[0]);
}

static void print_and_free(Buffer *text)
{
	write_all(STDOUT_FILENO, buffer_span(text), "standard output");
	buffer_free(text);
}

static int show_command(const CommandOptions *options, Operands operands)
{
	for (size_t i = 0; i < operands.count; i++)
		if (span_starts_with(span_of(operands.words[i]), span_of("--")) &&
		    access(operands.words[i], F_OK) != 0)
			fail_usage("%s: no such file; put options first", operands.words[i]);
	Reports reports = load_reports(options, operands);
	Totals totals = totals_of(&reports);
	Buffer text = {0};
	format_totals(&text, &totals, options->format);
	/* First, so that a reader which stops early cannot suppress the warning. */
	warn_of_problems(&reports);
	print_and_free(&text);
	totals_free(&totals);
	reports_free(&reports);
	return 0;
}

static int diff_command(const CommandOptions *options, Operands operands)
{
	const char *old_path = take_operand(&operands, "the counter files OLD and NEW");
	const char *new_path = take_operand(&operands, "the counter file NEW");
	refuse_operands(operands);
	refuse_stdin_twice(old_path, new_path);
	Totals old, new;
	totals_read(&old, old_path);
	totals_read(&new, new_path);
	Totals changes = totals_changed(&old, &new);
	Buffer text = {0};
	format_changes(&text, &changes, options->format);
	print_and_free(&text);
	totals_free(&changes);
	totals_free(&new);
	totals_free(&old);
	return 0;
}

static bool is_missing(const char *path)
{
	return !path || (strcmp(path, "-") != 0 && access(path, F_OK) != 0 && errno == ENOENT);
}

static int64_t value_of(const CommandOptions *options, const char *counter)
{
	int64_t value = options->default_value;
	if (options->has_default && is_missing(named_counter_file(options)))
		return value;
	Totals totals;
	totals_read(&totals, required_counter_file(options));
	if (options->has_default)
		totals_find(&totals, counter, &value);
	else
		value = totals_get(&totals, counter);
	totals_free(&totals);
	return value;
}

static int get_command(const CommandOptions *options, Operands operands)
{
	const char *counter = take_operand(&operands, "COUNTER");
	refuse_operands(operands);
	Buffer text = {0};
	buffer_format(&text, "%" PRId64 "\n", value_of(options, counter));
	print_and_free(&text);
	return 0;
}

static int add_command(const CommandOptions *options, Operands operands)
{
	const char *counter = take_operand(&operands, "GROUP,NAME");
	Addition addition = {.name = span_of(counter), .amount = 1};
	addition.group = span_cut(&addition.name, ',');
	if (addition.group.size == 0 || addition.name.size == 0)
		fail_usage("add: '%s' is not GROUP,NAME", counter);
	if (operands.count > 0)
		addition.amount = parse_counter_value(take_operand(&operands, "N"), "add");
	refuse_operands(operands);
	add_to_counter(options->counters_path, addition);
	return 0;
}

static int check_command(const CommandOptions *options, Operands operands)
{
	if (options->against)
		refuse_stdin_twice(options->against, required_counter_file(options));
	const Check check = check_of(operands, options->against);
	Totals totals;
	const bool is_complete = totals_read(&totals, required_counter_file(options));
	const bool holds = check_holds(&check, &totals);
	totals_free(&totals);
	if (holds && !is_complete)
		warn("check failed: the totals are incomplete");
	return holds && is_complete ? 0 : EXIT_DATA;
}

static int run_command(const CommandOptions *options, Operands operands)
{
	const char *pipeline = take_operand(&operands, "PIPELINE");
	if (operands.count > 0)
		fail_usage("run: unexpected '%s'; put options first, and quote the whole pipeline",
		           operands.words[0]);
	run_attempt(options->counters_path, &options->run, pipeline);
	return 0;
}

static int tasks_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	Buffer text = {0};
	draw_tasks(&text, &reports);
	print_and_free(&text);
	reports_free(&reports);
	return 0;
}

static int flow_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	Buffer text = {0};
	draw_flow(&text, &reports);
	warn_of_problems(&reports);
	print_and_free(&text);
	reports_free(&reports);
	return 0;
}

static int audit_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	const bool fits = names_fit(&reports) && combiners_fit(&reports);
	reports_free(&reports);
	return fits ? 0 : EXIT_DATA;
}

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

static const Option check_options[] = {
	{AGAINST, "against", "FILE", "take the second counter, by default the same, from FILE"},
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
	{"diff", "[--format FORMAT] OLD NEW",
         "Prints the totals that differ between two files, time and memory aside.", show_options,
         diff_command},
	{"get", "[--default N] COUNTER",
         "Prints one total: of GROUP,NAME or NAME, or of a whole 'GROUP,'.", get_options,
         get_command},
	{"add", "GROUP,NAME [N]", "Adds N, or 1, to a counter.", NULL, add_command},
	{"check", "[--against FILE] COUNTER OP LIMIT [COUNTER]",
         "Fails unless a total passes a test, such as -le 1% of another.", check_options,
         check_command},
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
	CommandOptions *options = target;
	RunOptions *run = &options->run;
	if (id == COUNTERS) {
		options->counters_path = argument;
	} else if (id == FORMAT) {
		options->format = parse_format(argument);
		options->has_format = true;
	} else if (id == DEFAULT) {
		options->default_value = parse_counter_value(argument, "--default");
		options->has_default = true;
	} else if (id == AGAINST) {
		options->against = argument;
	} else if (id == TASK) {
		if (!*argument)
			fail_usage("--task: the name is empty");
		run->task_name = argument;
	} else if (id == CHECK) {
		run->checks = grow(run->checks, &options->check_capacity, run->check_count + 1,
		                   sizeof(Check));
		run->checks[run->check_count++] = check_parse(argument);
	} else if (id == 'o') {
		run->output_path = argument;
	} else {
		run->is_quiet = true;
	}
}

static Operands parse(CommandOptions *options, Buffer *usage, const Option *own, Operands words)
{
	const OptionSet shared_set = {shared_options, take_option}, own_set = {own, take_option};
	const BoundOptions sets[] = {{&shared_set, options}, {own ? &own_set : NULL, options}, {0}};
	const Operands operands = parse_options(&(Syntax){buffer_text(usage), sets, "", true},
	                                        (int)words.count, words.words);
	buffer_free(usage);
	return operands;
}

/* Before the command word, an option can only be the default command's. */
static Operands parse_up_to_command(CommandOptions *options, Operands words)
{
	Buffer usage = {0};
	buffer_add_text(&usage, "usage: mr-counters [COMMAND] [options] [OPERAND...]\n"
	                        "Reads and adds to the counters that the tools report.\n\n"
	                        "commands (the first is the default; each has its own --help):\n");
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		buffer_format(&usage, "  %s %s\n      %s\n", commands[i].name, commands[i].synopsis,
		              commands[i].summary);
	return parse(options, &usage, commands[0].options, words);
}

/* `words` start with the command's name. */
static Operands parse_command(CommandOptions *options, const Command *command, Operands words)
{
	if (options->has_format && command->options != show_options)
		fail_usage("only --counters may come before '%s'", command->name);
	Buffer usage = {0};
	buffer_format(&usage, "usage: mr-counters %s %s\n%s\n", command->name, command->synopsis,
	              command->summary);
	return parse(options, &usage, command->options, words);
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
	CommandOptions options = {0};
	Operands operands = parse_up_to_command(&options, (Operands){argv, (size_t)argc});
	const Command *command = operands.count > 0 ? command_named(operands.words[0]) : NULL;
	if (command)
		operands = parse_command(&options, command, operands);
	limits_set((Limits){0});
	end_tool((command ? command : commands)->run(&options, operands));
}
