#include "counters/read/run.h"

#include "base/message.h"
#include "counters/read/audit.h"
#include "counters/read/format.h"
#include "counters/read/headers.h"
#include "counters/read/views.h"
#include "job/journal.h"
#include "job/shell.h"
#include "sys/limits.h"
#include "sys/signals.h"
#include "sys/writer.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct {
	const RunOptions *options;
	Report report;
	Tally tally;
	Writer output;
	char *counters_path; /* absolute */
	bool forwards_counts;
	Totals totals;
} Attempt;

/* The one whose progress is shown, for the signal thread. Used under lock_exit. */
static const Attempt *shown;

/* The attempt is checked by what its stages report, so there has to be a file. */
static void open_counter_file(Attempt *attempt, const char *path)
{
	choose_counter_route(path);
	const CounterFile *named = counter_file();
	if (named && named->is_regular) {
		attempt->counters_path = resolve_path(named->path);
		return;
	}
	if (named && strcmp(named->path, "/dev/null") != 0)
		fail_usage("%s: run reads the counters back; name a regular file", named->path);
	attempt->forwards_counts = reports_to_stderr();
	const Temp *own = temp_file(temp_dir());
	close(own->fd);
	attempt->counters_path = resolve_path(own->path);
	choose_counter_route(attempt->counters_path);
}

/* So that a task keeps its name when its directory is moved, counter file and all. */
static const char *relative_to_counters(const Attempt *attempt, const char *path)
{
	const Span directory =
		span_between(attempt->counters_path, strrchr(attempt->counters_path, '/') + 1);
	return span_starts_with(span_of(path), directory) ? path + directory.size : path;
}

static void begin_attempt(Attempt *attempt, const char *counters_path)
{
	const char *task_name = attempt->options->task_name;
	open_counter_file(attempt, counters_path);
	writer_open(&attempt->output, attempt->options->output_path);
	if (attempt->output.target && strcmp(attempt->output.target, attempt->counters_path) == 0)
		fail_usage("-o: %s is the counter file; name another file",
		           attempt->options->output_path);
	if (!task_name && attempt->output.target)
		task_name = relative_to_counters(attempt, attempt->output.target);
	if (task_name)
		tally_note(&attempt->tally, "task", span_of(task_name));
	/* A task of mr.mk is one launch, however many stages it has. */
	const char *kind = environment("MR_MK_TASK");
	attempt->report.is_launch = kind && !environment("MR_ATTEMPT");
	if (attempt->report.is_launch)
		attempt->report.role = strcmp(kind, "map") == 0 ? ROLE_MAP : ROLE_REDUCE;
	report_open(&attempt->report);
}

static Reports read_descendants(const Attempt *attempt)
{
	Reports reports = {.root = attempt->report.id};
	reports_read(&reports, counter_file(), attempt->report.first_offset);
	reports_resolve(&reports);
	return reports;
}

static void draw_progress(void)
{
	if (!shown)
		return;
	Reports reports = read_descendants(shown);
	progress_draw(&reports, shown->report.started);
	reports_free(&reports);
}

static void end_progress(Ending ending)
{
	(void)ending;
	lock_exit();
	if (shown)
		progress_clear();
	shown = NULL;
	unlock_exit();
}

/* Returns the shell's wait status. */
static int run_pipeline(const Attempt *attempt, const char *pipeline)
{
	Variables variables = {0};
	variables_set(&variables, "MR_ATTEMPT", attempt->report.id);
	variables_set(&variables, "MR_COUNTERS", attempt->counters_path);
	journal_begin(&variables);
	/* The line belongs to the outermost attempt, which sees these stages too. */
	if (!attempt->options->is_quiet && isatty(STDERR_FILENO) && !environment("MR_ATTEMPT")) {
		shown = attempt;
		at_ending(end_progress);
		every_second(draw_progress);
	}
	const pid_t shell = shell_start(
		pipeline, (const int[]){STDIN_FILENO, attempt->output.fd, STDERR_FILENO},
		&variables);
	variables_free(&variables);
	const int status = child_wait(shell);
	end_progress(ENDING_OK);
	return status;
}

static _Noreturn void fail_attempt(const Attempt *attempt, const char *reason)
{
	fail_data("%s%s%s%s", reason, attempt->output.target ? "; " : "",
	          attempt->output.target ? attempt->options->output_path : "",
	          attempt->output.target ? " was not written" : "");
}

static _Noreturn void fail_by_status(const Attempt *attempt, int status)
{
	static Buffer reason;
	char *how = describe_status(status);
	buffer_format(&reason, "the pipeline %s", how);
	free(how);
	fail_attempt(attempt, buffer_text(&reason));
}

/* Nobody reading the report is no reason to fail. */
static void print_report(const Totals *totals)
{
	Buffer text = {0};
	format_totals(&text, totals, FORMAT_REPORT);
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

static bool checks_hold(const RunOptions *options, const Totals *totals)
{
	bool all_hold = true;
	for (size_t i = 0; i < options->check_count; i++)
		all_hold = check_holds(&options->checks[i], totals) && all_hold;
	return all_hold;
}

/* Returns only if the stages ended well and fit together, and the checks hold. */
static void check_stages(Attempt *attempt)
{
	Totals *totals = &attempt->totals;
	Reports reports = read_descendants(attempt);
	stop_children();
	const size_t problems = warn_of_problems(&reports);
	*totals = totals_of(&reports);
	if (!attempt->options->is_quiet && problems == 0)
		print_report(totals);
	const bool fits = combiners_fit(&reports), has_fitting_names = names_fit(&reports);
	reports_free(&reports);
	if (problems > 0)
		fail_attempt(attempt,
		             "the pipeline exited with status 0, but not all of it ended well");
	if (!has_fitting_names)
		fail_attempt(attempt, "only one end of a pipe has names");
	if (!fits)
		fail_attempt(attempt, "a combiner does not fit its reducer");
	if (!checks_hold(attempt->options, totals))
		fail_attempt(attempt, "a check does not hold");
}

void run_attempt(const char *counters_path, const RunOptions *options, const char *pipeline)
{
	/* The report and the output are still needed when the tool exits. */
	static Attempt lasting;
	Attempt *attempt = &lasting;
	attempt->options = options;
	attempt->report = (Report){.kind = KIND_RUN, .name = pipeline, .tally = &attempt->tally};
	begin_attempt(attempt, counters_path);
	const int status = run_pipeline(attempt, pipeline);
	if (!shell_succeeded(status))
		fail_by_status(attempt, status);
	check_stages(attempt);
	writer_close(&attempt->output);
	journal_seal(&attempt->output);
	if (attempt->forwards_counts)
		forward_counts(&attempt->totals);
	/* From here on, a signal would part the counts from the output. */
	lock_exit();
	journal_mark();
	report_succeed(&attempt->report);
	writer_publish(&attempt->output);
	journal_commit();
}
