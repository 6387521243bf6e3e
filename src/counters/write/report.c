#include "counters/write/report.h"

#include "base/escape.h"
#include "base/hash.h"
#include "base/message.h"
#include "sys/io.h"
#include "sys/signals.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

const char *const kind_names[KIND_COUNT] = {"stage", "run", "task", "add"};
const char *const state_names[STATE_COUNT] = {"running", "ok", "pipe", "failed", "died"};

static CounterFile file;
static bool to_stderr;
/* All of these are used under lock_exit. */
static Report *open_reports;
static Report *succeeded;

const CounterFile *counter_file(void)
{
	return file.path ? &file : NULL;
}
bool reports_to_stderr(void)
{
	return to_stderr;
}

/* Programs count with the stage that runs them, unless they report for themselves. */
static uint64_t resource_use(unsigned source, bool with_children)
{
#ifdef __APPLE__
	const uint64_t memory_unit = 1;
#else
	const uint64_t memory_unit = KIB;
#endif
	struct rusage own = {0}, children = {0};
	getrusage(RUSAGE_SELF, &own);
	if (with_children)
		getrusage(RUSAGE_CHILDREN, &children);
	if (source != FROM_CPU_TIME)
		return memory_unit * max_size((size_t)own.ru_maxrss, (size_t)children.ru_maxrss);
	const struct timeval times[] = {own.ru_utime, own.ru_stime, children.ru_utime,
	                                children.ru_stime};
	uint64_t microseconds = 0;
	for (size_t i = 0; i < COUNT_OF(times); i++)
		microseconds += (uint64_t)times[i].tv_sec * 1000000 + (uint64_t)times[i].tv_usec;
	return microseconds / 1000;
}

static uint64_t builtin_value(const Report *report, unsigned source)
{
	if (source == FROM_LAUNCH)
		return report->is_launch;
	if (report->kind != KIND_STAGE || source == FROM_FAILURE)
		return 0;
	if (source < MEASURE_COUNT)
		return report->tally->measures[source];
	if (source == FROM_FILE_READS || source == FROM_FILE_WRITES)
		return source == FROM_FILE_READS ? file_bytes_read : file_bytes_written;
	return resource_use(source, !report->runs_stages);
}

static void add_counters(Buffer *text, const Report *report, State state)
{
	const Tally *tally = report->tally;
	for (const Builtin *builtin = builtins; builtin->group; builtin++) {
		const bool wanted = (builtin->roles & report->role) &&
		                    (state != STATE_RUNNING || builtin->source < MEASURE_COUNT ||
		                     builtin->source == FROM_LAUNCH);
		const uint64_t value = wanted ? builtin_value(report, builtin->source) : 0;
		if (value)
			buffer_format(text, "count\t%s\t%s\t%" PRIu64 "\n", builtin->group,
			              builtin->name, value);
	}
	/* A task's counts are its stage's. */
	for (size_t i = 0; i < tally->counters.count && report->kind != KIND_TASK; i++) {
		buffer_add_text(text, "count\t");
		buffer_add(text, tally->counters.names[i]);
		buffer_format(text, "\t%" PRId64 "\n", tally->values[i]);
	}
}

static void add_notes(Buffer *text, const Tally *tally)
{
	static const char *const keys[MEASURE_COUNT] = {
		[RECORDS_IN] = "in",           [RECORDS_OUT] = "out",
		[BYTES_IN] = "read",           [GROUPS_IN] = "groups",
		[SPILLED_RECORDS] = "spilled", [BAD_RECORDS] = "bad",
		[EMPTY_LINES] = "empty",       [FILTERED_RECORDS] = "filtered",
		[NO_ELEMENTS] = "no-elements", [FILTERED_GROUPS] = "filtered-groups",
		[BAD_GROUPS] = "bad-groups",
	};
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		if (keys[i] && tally->measures[i])
			buffer_format(text, "note\t%s\t%" PRIu64 "\n", keys[i],
			              (uint64_t)tally->measures[i]);
	for (size_t i = 0; i < tally->note_keys.count; i++) {
		buffer_add_text(text, "note\t");
		add_escaped(text, tally->note_keys.names[i], EXACT_ESCAPES);
		buffer_add_byte(text, '\t');
		buffer_add(text, buffer_span(&tally->notes[i]));
		buffer_add_byte(text, '\n');
	}
}

static void pad_to(Buffer *text, size_t size)
{
	if (size > text->size)
		buffer_format(text, "%*s\n", (int)(size - text->size - 1), "");
}

/* A running report takes the place of the last one, so a long job does not grow the file. */
static void write_report(Report *report, State state)
{
	Buffer text = {0};
	buffer_format(&text, "\nreport\t%s\t", report->id);
	const size_t id_end = text.size;
	buffer_format(&text, "%s\t%s\t%" PRId64 "\t%" PRId64 "\t", kind_names[report->kind],
	              state_names[state], report->started, clock_ms());
	add_escaped(&text, span_of(report->name), EXACT_ESCAPES);
	buffer_add_byte(&text, '\n');
	add_counters(&text, report, state);
	add_notes(&text, report->tally);
	buffer_format(&text, "end\t%s\n", report->id);

	const bool is_update = state == STATE_RUNNING && report->last_size > 0;
	/* An attempt's first report stays, so that no torn write can lose the name of its task. */
	const bool must_stay =
		report->kind != KIND_STAGE && report->last_offset == report->first_offset;
	const bool fits = is_update && !must_stay && text.size <= report->last_size;
	if (is_update)
		pad_to(&text, fits ? report->last_size : 2 * text.size);
	counter_file_lock(&file, F_WRLCK);
	if (!fits || !counter_file_rewrite(&file, buffer_span(&text), report->last_offset, id_end))
		report->last_offset = counter_file_append(&file, buffer_span(&text));
	counter_file_lock(&file, F_UNLCK);
	report->last_size = text.size;
	buffer_free(&text);
}

static void add_protocol_word(Buffer *line, Span escaped)
{
	const size_t start = line->size;
	add_unescaped(line, escaped);
	for (char *byte = line->data + start; byte < line->data + line->size; byte++)
		if (*byte == ',' || *byte == '\n' || *byte == '\r')
			*byte = *byte == ',' ? ';' : ' ';
	buffer_add_byte(line, ',');
}

void send_counter(Span group, Span name, int64_t value)
{
	Buffer line = {0};
	buffer_add_text(&line, "reporter:counter:");
	add_protocol_word(&line, group);
	add_protocol_word(&line, name);
	buffer_format(&line, "%" PRId64 "\n", value);
	write_to_stderr(buffer_span(&line));
	buffer_free(&line);
}

/* Hadoop counts what a task reads and prints, but cannot know what the task dropped. */
static void send_dropped(const Tally *tally)
{
	for (const Builtin *builtin = builtins; builtin->group; builtin++) {
		const unsigned source = builtin->source;
		if ((source == FILTERED_RECORDS || source == NO_ELEMENTS ||
		     source == FILTERED_GROUPS) &&
		    tally->measures[source] > 0)
			send_counter(span_of(builtin->group), span_of(builtin->name),
			             (int64_t)tally->measures[source]);
	}
}

static void send_counters(const Tally *tally)
{
	send_dropped(tally);
	for (size_t i = 0; i < tally->counters.count; i++) {
		Span name = tally->counters.names[i];
		const Span group = span_cut(&name, '\t');
		send_counter(group, name, tally->values[i]);
	}
}

static void write_state(Report *report, State state)
{
	if (file.path)
		write_report(report, state);
	else if (to_stderr && state != STATE_FAILED && report->kind != KIND_TASK)
		send_counters(report->tally);
}

static void report_progress(void)
{
	for (Report *report = open_reports; report; report = report->next)
		write_report(report, STATE_RUNNING);
}

static void close_the_rest(Ending ending)
{
	if (succeeded && ending == ENDING_FAILED)
		write_state(succeeded, STATE_FAILED);
	/* Other threads are still at work, so the reports stay as they are in memory. */
	for (Report *report = open_reports; report; report = report->next)
		write_state(report, ending == ENDING_PIPE ? STATE_PIPE : STATE_FAILED);
}

void choose_counter_route(const char *path)
{
	const bool in_task = environment("mapreduce_task_id") || environment("mapred_task_id");
	to_stderr = !path && in_task && !environment("MR_ATTEMPT");
	if (!path && !to_stderr)
		path = environment("MR_COUNTERS");
	if (path)
		file = counter_file_create(path);
	if (file.is_regular)
		every_second(report_progress);
	at_ending(close_the_rest);
}

void report_open(Report *report)
{
	const char *parent = report->parent ? report->parent : environment("MR_ATTEMPT");
	if (parent && parent[strspn(parent, "0123456789abcdef/")] != '\0')
		fail_usage("MR_ATTEMPT is not an attempt's id; unset it");
	report->id = format_text("%s%s%016" PRIx64, parent ? parent : "", parent ? "/" : "",
	                         unique_number());
	report->started = clock_ms();
	lock_exit();
	if (file.is_regular && report->kind != KIND_ADD) {
		mark_alive(&file, span_of(report->id), true);
		write_report(report, STATE_RUNNING);
		report->first_offset = report->last_offset;
	}
	report->next = open_reports;
	open_reports = report->kind == KIND_ADD ? open_reports : report;
	unlock_exit();
}

static void unlist(const Report *report)
{
	for (Report **link = &open_reports; *link; link = &(*link)->next) {
		if (*link == report) {
			*link = report->next;
			return;
		}
	}
}

void report_close(Report *report, State state)
{
	lock_exit();
	unlist(report);
	write_state(report, state);
	mark_alive(&file, span_of(report->id), false);
	unlock_exit();
	free(report->id);
}

void report_succeed(Report *report)
{
	lock_exit();
	write_state(report, STATE_OK);
	unlist(report);
	succeeded = report;
	unlock_exit();
}
