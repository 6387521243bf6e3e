#include "job/program.h"

#include "base/hash.h"
#include "base/message.h"
#include "counters/write/report.h"
#include "input/lines.h"
#include "input/reader.h"
#include "input/rejects.h"
#include "sys/io.h"
#include "sys/temp.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define REPORTER_PREFIX "reporter:"

enum {
	IN,
	OUT,
	ERR,
	READ_SIZE = 256 * KIB,
	/* Text on stderr with no line end, such as a progress bar, is passed on from this size. */
	LONGEST_COMPLAINT = 64 * KIB,
	/* How soon a failure is seen if something in the background holds the pipes open. */
	PATIENCE_MS = 200,
	/* Enough to empty the widest pipe. */
	LAST_READS = 8,
	LONGEST_STATUS = 512,
};

static void take_option(void *target, int id, const char *argument)
{
	Stage *stage = target;
	(void)id;
	Span rest = span_of(argument);
	do {
		char *status = copy_text(span_cut(&rest, ','));
		stage->is_ok_status[parse_count(status, 0, STATUS_COUNT - 1, "--ok-status")] = true;
		free(status);
	} while (rest.size > 0);
}

const OptionSet program_options = {(const Option[]){
					   {LONG_ONLY, "ok-status", "LIST",
                                            "exit statuses of -e that are no failure, such as 1"},
					   {0},
				   },
                                   take_option};

/* As Hadoop: the text is trimmed, commas at its end are dropped, and three pieces must remain. */
static bool take_counter(Tally *tally, Span text)
{
	text = span_trim(text);
	while (text.size > 0 && text.data[text.size - 1] == ',')
		text.size--;
	const Span group = span_cut(&text, ',');
	const Span name = span_cut(&text, ',');
	int64_t amount;
	if (!span_to_integer(text, &amount))
		return false;
	tally_count(tally, group, name, amount);
	return true;
}

static bool take_report(Tally *tally, Span line)
{
	if (span_skip(&line, REPORTER_PREFIX "counter:"))
		return take_counter(tally, line);
	if (span_skip(&line, REPORTER_PREFIX "status:")) {
		line = span_trim(line);
		line.size = min_size(line.size, LONGEST_STATUS);
		tally_note(tally, "status", line);
		if (reports_to_stderr()) {
			Buffer copy = {0};
			buffer_format(&copy, REPORTER_PREFIX "status:%.*s\n", (int)line.size,
			              line.data);
			(void)try_write(STDERR_FILENO, buffer_span(&copy));
			buffer_free(&copy);
		}
		return true;
	}
	return false;
}

/* The lock keeps the lines of tasks apart where one write is not atomic. */
static void reporter_pass_on(Span text)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	(void)try_write(STDERR_FILENO, text);
	pthread_mutex_unlock(&lock);
}

void reporter_take(const Reporter *reporter, Span lines)
{
	const char *unsent = lines.data;
	while (lines.size > 0) {
		const Span line = span_cut(&lines, '\n');
		if (!span_starts_with(line, span_of(REPORTER_PREFIX)))
			continue;
		reporter_pass_on(span_between(unsent, line.data));
		unsent = lines.data;
		if (!take_report(reporter->tally, line))
			warn_once("reporter-line",
			          "ignored '%s', and any more like it; write "
			          "reporter:counter:GROUP,NAME,N with no other comma",
			          excerpt(line));
	}
	reporter_pass_on(span_between(unsent, lines.data));
}

bool program_has_failed(const Program *program)
{
	const int status = program->processes.status;
	if (!command_has_ended(&program->processes))
		return false;
	if (program->is_pipeline)
		return !shell_succeeded(status);
	const int code = WEXITSTATUS(status);
	return !WIFEXITED(status) || (code != 0 && !program->stage->is_ok_status[code]);
}

static void close_stream(Program *program, size_t stream)
{
	if (program->fds[stream] >= 0)
		close(program->fds[stream]);
	program->fds[stream] = -1;
}

static void pass_on(Program *program, size_t stream, size_t size)
{
	Buffer *pending = &program->pending[stream];
	Span lines = {pending->data, size};
	if (span_has(lines, '\r'))
		lines.size = strip_line_end_crs(pending->data, size);
	if (stream == OUT)
		sink_write(program->out, lines);
	else
		reporter_take(&program->reporter, lines);
	buffer_drop(pending, size);
}

static void take_output(Program *program, size_t stream)
{
	Buffer *pending = &program->pending[stream];
	char *fresh = buffer_room(pending, READ_SIZE);
	const size_t got = read_some(program->fds[stream], fresh, READ_SIZE, "a command's output");
	size_t unsearched = pending->size;
	pending->size += got;
	if (program->stage->wire->ends_lines_at_crs && !program->is_pipeline)
		unsearched = end_lines_at_crs(pending, unsearched);
	const size_t ended = whole_lines_size(span_after(buffer_span(pending), unsearched));
	if (got == 0)
		close_stream(program, stream);
	if (ended > 0)
		pass_on(program, stream, unsearched + ended);
	if (pending->size > LONGEST_RECORD + 1)
		fail_data("'%s' printed a line longer than 256 MiB", program->command);
	if (stream == ERR && pending->size > LONGEST_COMPLAINT &&
	    !span_starts_with(buffer_span(pending), span_of(REPORTER_PREFIX))) {
		reporter_pass_on(buffer_span(pending));
		pending->size = 0;
	}
}

/* Returns how much was taken. A program that has stopped reading takes everything. */
static size_t give_input(Program *program, Span bytes)
{
	const ssize_t written = write(program->fds[IN], bytes.data, bytes.size);
	if (written >= 0 || errno == EAGAIN || errno == EINTR)
		return written > 0 ? (size_t)written : 0;
	if (errno != EPIPE)
		fail_system("cannot write to '%s'", program->command);
	close_stream(program, IN);
	return bytes.size;
}

/*
 * What a failed program left in the background may hold the pipes open, and even keep writing.
 * Its own last words are in them by now, and are all taken first.
 */
static void abandon(Program *program)
{
	for (size_t stream = OUT; stream <= ERR; stream++) {
		struct pollfd left = {program->fds[stream], POLLIN, 0};
		for (size_t i = 0; i < LAST_READS && poll(&left, 1, 0) > 0; i++) {
			take_output(program, stream);
			left.fd = program->fds[stream];
		}
		close_stream(program, stream);
	}
	close_stream(program, IN);
}

/* Looks now and then, as the end of its output does not always tell. */
static void check_on(Program *program)
{
	const int64_t now = clock_ms();
	if (llabs(now - program->checked_at) < PATIENCE_MS)
		return;
	program->checked_at = now;
	command_reap(&program->processes, false);
	if (program_has_failed(program))
		abandon(program);
}

/* Waits up to `ms` until something can move, and moves it. Returns how much `input` was taken. */
static size_t pump(Program *program, Span input, int ms)
{
	struct pollfd streams[] = {{input.size > 0 ? program->fds[IN] : -1, POLLOUT, 0},
	                           {program->fds[OUT], POLLIN, 0},
	                           {program->fds[ERR], POLLIN, 0}};
	const int ready = poll(streams, COUNT_OF(streams), ms);
	if (ready < 0 && errno != EINTR)
		fail_system("cannot wait for '%s'", program->command);
	for (size_t stream = OUT; stream <= ERR && ready > 0; stream++)
		if (streams[stream].revents)
			take_output(program, stream);
	const size_t taken = ready > 0 && streams[IN].revents ? give_input(program, input) : 0;
	check_on(program);
	return taken;
}

void programs_attend(Program *const programs[MOST_CHAINED], int input)
{
	struct pollfd streams[2 * MOST_CHAINED + 1] = {{input, POLLIN, 0}};
	nfds_t count = 1;
	for (size_t i = 0; i < MOST_CHAINED; i++)
		for (size_t stream = OUT; stream <= ERR && programs[i]; stream++)
			streams[count++] = (struct pollfd){programs[i]->fds[stream], POLLIN, 0};
	(void)poll(streams, count, PATIENCE_MS);
	/* Each is asked again, since what one prints makes the next one move. */
	for (size_t i = 0; i < MOST_CHAINED; i++) {
		if (programs[i])
			pump(programs[i], (Span){0}, 0);
	}
}

static void program_write(Sink *sink, Span bytes)
{
	Program *program = (Program *)sink;
	while (bytes.size > 0 && program->fds[IN] >= 0)
		bytes = span_after(bytes, pump(program, bytes, PATIENCE_MS));
	if (program->fds[IN] < 0)
		command_reap(&program->processes, false);
}

/* Inside a task it goes beside the task's own, which saves making and guarding a directory. */
static char *new_handover(void)
{
	const char *own = environment("MR_REJECTS");
	return format_text("%s%s.%016" PRIx64, own ? own : scratch_directory(),
	                   own ? "" : "/rejects", unique_number());
}

void program_start(Program *program, const Stage *stage, const char *command, bool is_pipeline,
                   Variables *variables, Sink *out, Reporter reporter)
{
	int pipes[3][2];
	for (size_t stream = IN; stream <= ERR; stream++)
		make_pipe(pipes[stream]);
	widen_pipe(pipes[IN][1], BLOCK_PIPE);
	widen_pipe(pipes[OUT][0], BLOCK_PIPE);
	if (fcntl(pipes[IN][1], F_SETFL, O_NONBLOCK) != 0)
		fail_system("cannot set up a pipe");
	*program = (Program){{program_write},
	                     stage,
	                     command,
	                     is_pipeline,
	                     out,
	                     reporter,
	                     .fds = {pipes[IN][1], pipes[OUT][0], pipes[ERR][0]}};
	const int theirs[] = {pipes[IN][0], pipes[OUT][1], pipes[ERR][1]};
	variables_set(variables, "MR_TASK", "1");
	program->handover = new_handover();
	variables_set(variables, "MR_REJECTS", program->handover);
	program->processes = command_start(command, is_pipeline, theirs, variables);
	for (size_t stream = IN; stream <= ERR; stream++)
		close(theirs[stream]);
}

char *program_finish(Program *program)
{
	close_stream(program, IN);
	while (program->fds[OUT] >= 0 || program->fds[ERR] >= 0)
		pump(program, (Span){0}, PATIENCE_MS);
	command_reap(&program->processes, true);
	/* The last line of a program that failed may be torn. */
	if (program_has_failed(program))
		program->pending[OUT].size = 0;
	for (size_t stream = OUT; stream <= ERR; stream++) {
		if (program->pending[stream].size > 0) {
			buffer_add_byte(&program->pending[stream], '\n');
			pass_on(program, stream, program->pending[stream].size);
		}
		buffer_free(&program->pending[stream]);
	}
	rejects_collect(program->handover, program->reporter.rejects);
	free(program->handover);
	if (!program_has_failed(program))
		return NULL;
	char *how = describe_status(program->processes.status);
	char *failure = format_text("'%.200s' %s", program->command, how);
	free(how);
	return failure;
}
