/* mr-counters run: a pipeline as one attempt, all or nothing. */
#include "base/ending.h"
#include "base/escape.h"
#include "base/memory.h"
#include "base/message.h"
#include "counters/read/command.h"
#include "counters/read/gate.h"
#include "counters/read/layout.h"
#include "counters/read/mismatch.h"
#include "counters/read/progress.h"
#include "job/journal.h"
#include "job/shell.h"
#include "sys/io.h"
#include "sys/limits.h"
#include "sys/signals.h"
#include "sys/writer.h"

#include <stdlib.h>
#include <unistd.h>

enum { TASK = LONG_ONLY, CHECK };

static const char *task_name;
static const char *output_path;
static bool is_quiet;
static Gate *gates;
static size_t gate_count, gate_capacity;

static Report attempt = {.kind = KIND_RUN, .tally = &stage_tally};
static Writer output;
static char *counters_path; /* absolute */
static bool forwards_counts;
static bool shows_progress; /* used under lock_exit */

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	switch (id) {
	case TASK:
		if (!*argument)
			fail_usage("--task: the name is empty");
		task_name = argument;
		break;
	case CHECK:
		gates = grow(gates, &gate_capacity, gate_count + 1, sizeof *gates);
		gates[gate_count++] = gate_parse(argument);
		break;
	case 'o':
		output_path = argument;
		break;
	default:
		is_quiet = true;
	}
}

/* The attempt is judged by what its stages report, so there has to be a file. */
static void open_counter_file(void)
{
	choose_counter_route(counters_option);
	const CounterFile *named = counter_file();
	if (named && named->is_regular) {
		counters_path = resolve_path(named->path);
		return;
	}
	if (named && strcmp(named->path, "/dev/null") != 0)
		fail_usage("%s: run reads the counters back; name a regular file", named->path);
	forwards_counts = reports_to_stderr();
	const Temp *own = temp_file(temp_dir());
	close(own->fd);
	counters_path = resolve_path(own->path);
	choose_counter_route(counters_path);
}

/* So that a task keeps its name when its directory is moved, counter file and all. */
static const char *relative_to_counters(const char *path)
{
	const Span directory = span_between(counters_path, strrchr(counters_path, '/') + 1);
	return span_starts_with(span_of(path), directory) ? path + directory.size : path;
}

static void begin_attempt(const char *pipeline)
{
	open_counter_file();
	writer_open(&output, output_path);
	if (output.target && strcmp(output.target, counters_path) == 0)
		fail_usage("-o: %s is the counter file; name another file", output_path);
	if (!task_name && output.target)
		task_name = relative_to_counters(output.target);
	if (task_name)
		tally_note(&stage_tally, "task", span_of(task_name));
	attempt.name = pipeline;
	/* A task of mr.mk is one launch, however many stages it has. */
	const char *kind = environment("MR_MK_TASK");
	attempt.is_launch = kind && !environment("MR_ATTEMPT");
	if (attempt.is_launch)
		attempt.role = strcmp(kind, "map") == 0 ? ROLE_MAP : ROLE_REDUCE;
	report_open(&attempt);
}

static Ledger read_descendants(void)
{
	Ledger ledger = {.root = attempt.id};
	/* The watching thread takes and drops the same lock. */
	lock_exit();
	ledger_read(&ledger, counter_file(), attempt.first_offset);
	unlock_exit();
	ledger_judge(&ledger);
	return ledger;
}

static void draw_progress(void)
{
	if (!shows_progress)
		return;
	Ledger ledger = read_descendants();
	progress_draw(&ledger, attempt.started);
	ledger_free(&ledger);
}

static void end_progress(Ending ending)
{
	(void)ending;
	lock_exit();
	if (shows_progress)
		progress_clear();
	shows_progress = false;
	unlock_exit();
}

/* Returns the shell's wait status. */
static int run_pipeline(const char *pipeline)
{
	Variables variables = {0};
	variables_set(&variables, "MR_ATTEMPT", attempt.id);
	variables_set(&variables, "MR_COUNTERS", counters_path);
	journal_begin(&variables);
	/* The line belongs to the outermost attempt, which sees these stages too. */
	if (!is_quiet && isatty(STDERR_FILENO) && !environment("MR_ATTEMPT")) {
		shows_progress = true;
		at_ending(end_progress);
		every_second(draw_progress);
	}
	const pid_t shell = shell_start(
		pipeline, (const int[]){STDIN_FILENO, output.fd, STDERR_FILENO}, &variables);
	variables_free(&variables);
	const int status = child_wait(shell);
	end_progress(ENDING_OK);
	return status;
}

static _Noreturn void fail_attempt(const char *reason)
{
	fail_data("%s%s%s%s", reason, output.target ? "; " : "", output.target ? output_path : "",
	          output.target ? " was not written" : "");
}

static _Noreturn void fail_by_status(int status)
{
	static Buffer reason;
	char *how = describe_status(status);
	buffer_format(&reason, "the pipeline %s", how);
	free(how);
	fail_attempt(buffer_text(&reason));
}

/* Nobody reading the report is no reason to fail. */
static void print_report(const Totals *totals)
{
	Buffer text = {0};
	layout_report(&text, totals);
	(void)try_write(STDERR_FILENO, buffer_span(&text));
	buffer_free(&text);
}

static void forward_counts(const Totals *totals)
{
	for (size_t i = 0; i < totals->count; i++) {
		const Total *total = &totals->items[i];
		const bool is_bad = span_is(total->group, BAD_GROUP);
		if (is_bad ? total_value(total) == 0 : total->builtin != NULL)
			continue;
		Buffer group = {0}, name = {0};
		add_escaped(&group, total->group, EXACT_ESCAPES);
		add_escaped(&name, total->name, EXACT_ESCAPES);
		send_counter(buffer_span(&group), buffer_span(&name), total_value(total));
		buffer_free(&group);
		buffer_free(&name);
	}
}

static bool gates_hold(const Totals *totals)
{
	bool all_hold = true;
	for (size_t i = 0; i < gate_count; i++)
		all_hold = gate_holds(&gates[i], totals) && all_hold;
	return all_hold;
}

/* Returns only if the stages ended well and fit together, and the checks hold. */
static void judge_stages(Totals *totals)
{
	Ledger ledger = read_descendants();
	stop_children();
	const size_t problems = warn_of_problems(&ledger);
	*totals = totals_of(&ledger);
	if (!is_quiet && problems == 0)
		print_report(totals);
	const bool fits = combiners_fit(&ledger);
	ledger_free(&ledger);
	if (problems > 0)
		fail_attempt("the pipeline exited with status 0, but not all of it ended well");
	if (!fits)
		fail_attempt("a combiner does not fit its reducer");
	if (!gates_hold(totals))
		fail_attempt("a check does not hold");
}

static int run(Operands operands)
{
	static Totals totals;
	const char *pipeline = take_operand(&operands, "PIPELINE");
	if (operands.count > 0)
		fail_usage("run: unexpected '%s'; put options first, and quote the whole pipeline",
		           operands.words[0]);
	begin_attempt(pipeline);
	const int status = run_pipeline(pipeline);
	if (!shell_succeeded(status))
		fail_by_status(status);
	judge_stages(&totals);
	writer_close(&output);
	journal_seal(&output);
	if (forwards_counts)
		forward_counts(&totals);
	/* From here on, a signal would part the counts from the output. */
	claim_ending();
	journal_mark();
	report_succeed(&attempt);
	writer_publish(&output);
	journal_commit();
	return 0;
}

static const OptionSet options = {
	(const Option[]){
		{TASK, "task", "NAME", "replace earlier attempts of NAME (default: the -o path)"},
		{'o', "output", "FILE", "write to FILE, which appears only on success"},
		{CHECK, "check", "WORDS", "fail unless this check holds; may be repeated"},
		{'q', "quiet", NULL, "show neither progress nor the report"},
		{0},
	},
	take_option};

const Command run_command = {"run", "[--task NAME] [-o FILE] [--check WORDS]... [-q] PIPELINE",
                             "Runs a shell pipeline as one attempt, all or nothing.", &options,
                             run};
