#include "counters/read/commands.h"

#include "base/message.h"
#include "counters/read/add.h"
#include "counters/read/audit.h"
#include "counters/read/flow.h"
#include "counters/read/status.h"
#include "sys/io.h"
#include "sys/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static const char *named_counter_file(const CommandOptions *options)
{
	return options->counters_path ? options->counters_path : environment("MR_COUNTERS");
}

/* Reads `files` or, if there are none, the named counter file. */
static Reports load_reports(const CommandOptions *options, Operands files)
{
	Reports reports = {0};
	if (files.count == 0 && !named_counter_file(options))
		fail_usage("no counter file is named; set MR_COUNTERS or use --counters FILE");
	if (files.count == 0)
		reports_read_path(&reports, named_counter_file(options));
	for (size_t i = 0; i < files.count; i++)
		reports_read_path(&reports, files.words[i]);
	reports_trust_attempts(&reports, environment("MR_ATTEMPT"));
	reports_resolve(&reports);
	return reports;
}

/* Warns of the reports that they leave out; false if there are any. */
static bool load_totals(Totals *totals, const CommandOptions *options)
{
	Reports reports = load_reports(options, (Operands){0});
	const bool is_complete = warn_of_problems(&reports) == 0;
	*totals = totals_of(&reports);
	reports_free(&reports);
	return is_complete;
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

int show_command(const CommandOptions *options, Operands operands)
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
	load_totals(&totals, options);
	if (options->has_default)
		totals_find(&totals, counter, &value);
	else
		value = totals_get(&totals, counter);
	totals_free(&totals);
	return value;
}

int get_command(const CommandOptions *options, Operands operands)
{
	const char *counter = take_operand(&operands, "COUNTER");
	refuse_operands(operands);
	Buffer text = {0};
	buffer_format(&text, "%" PRId64 "\n", value_of(options, counter));
	print_and_free(&text);
	return 0;
}

int add_command(const CommandOptions *options, Operands operands)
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

int check_command(const CommandOptions *options, Operands operands)
{
	const Check check = check_of(operands);
	Totals totals;
	const bool is_complete = load_totals(&totals, options);
	const bool holds = check_holds(&check, &totals);
	totals_free(&totals);
	if (holds && !is_complete)
		warn("check failed: the totals are incomplete");
	return holds && is_complete ? 0 : EXIT_DATA;
}

int run_command(const CommandOptions *options, Operands operands)
{
	const char *pipeline = take_operand(&operands, "PIPELINE");
	if (operands.count > 0)
		fail_usage("run: unexpected '%s'; put options first, and quote the whole pipeline",
		           operands.words[0]);
	run_attempt(options->counters_path, &options->run, pipeline);
	return 0;
}

int tasks_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	Buffer text = {0};
	draw_tasks(&text, &reports);
	print_and_free(&text);
	reports_free(&reports);
	return 0;
}

int flow_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	Buffer text = {0};
	draw_flow(&text, &reports);
	warn_of_problems(&reports);
	print_and_free(&text);
	reports_free(&reports);
	return 0;
}

int audit_command(const CommandOptions *options, Operands operands)
{
	Reports reports = load_reports(options, operands);
	const bool fits = combiners_fit(&reports);
	reports_free(&reports);
	return fits ? 0 : EXIT_DATA;
}
