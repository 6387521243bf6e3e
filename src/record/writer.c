#include "record/writer.h"

#include "base/io.h"
#include "base/message.h"
#include "base/scan.h"
#include "base/settings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* From this size on, a system call costs less than copying the bytes to join them with others. */
enum { WORTH_A_WRITE = 32 * KIB };

static void write_out(Writer *writer, Span bytes)
{
	write_all(writer->fd, bytes, writer->name);
	file_bytes_written += writer->is_regular ? bytes.size : 0;
}

static void flush(Writer *writer)
{
	write_out(writer, buffer_span(&writer->pending));
	writer->pending.size = 0;
}

static void writer_write(Sink *sink, Span bytes)
{
	Writer *writer = (Writer *)sink;
	if (bytes.size >= WORTH_A_WRITE || writer->is_terminal) {
		flush(writer);
		write_out(writer, bytes);
		return;
	}
	buffer_add(&writer->pending, bytes);
	if (writer->pending.size >= WORTH_A_WRITE)
		flush(writer);
}

static void open_path(Writer *writer, const char *path)
{
	struct stat status;
	writer->name = path;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
		writer->fd = open_file(path, O_WRONLY);
		return;
	}
	writer->target = resolve_path(path);
	char *directory = parent_directory(writer->target);
	writer->temp = temp_file(directory);
	writer->fd = writer->temp->fd;
	free(directory);
}

void writer_open(Writer *writer, const char *path)
{
	*writer = (Writer){.sink = {writer_write}, .fd = STDOUT_FILENO, .name = "standard output"};
	if (path && strcmp(path, "-") != 0 && strcmp(path, "/dev/stdout") != 0)
		open_path(writer, path);
	writer->is_regular = is_regular_file(writer->fd);
	writer->is_terminal = isatty(writer->fd);
	widen_pipe(writer->fd, environment("MR_TASK") ? BLOCK_PIPE : LONG_PIPE);
}

void writer_close(Writer *writer)
{
	flush(writer);
	buffer_free(&writer->pending);
	/* Closing a copy reports delayed write errors, and leaves the pipe open until the tool has
	 * reported. */
	const int fd = writer->fd == STDOUT_FILENO ? dup(writer->fd) : writer->fd;
	if (fd >= 0)
		close_file(fd, writer->name);
}

void writer_publish(Writer *writer)
{
	if (writer->temp)
		temp_publish(writer->temp, writer->target);
	free(writer->target);
}

static void meter_write(Sink *sink, Span bytes)
{
	const Meter *meter = (Meter *)sink;
	meter->tally->measures[RECORDS_OUT] += count_byte(bytes, '\n');
	meter->tally->measures[BYTES_OUT] += bytes.size;
	trace_lines("emit", bytes);
	sink_write(meter->next, bytes);
}

Meter meter_new(Sink *next, Tally *tally)
{
	return (Meter){{meter_write}, next, tally};
}

void trace(const char *verb, Span text)
{
	if (!settings.trace)
		return;
	Buffer line = {0};
	buffer_format(&line, "%s: %s ", tool_name, verb);
	while (span_has(text, '\t')) {
		buffer_add_visible(&line, span_cut(&text, '\t'));
		buffer_add_byte(&line, '\t');
	}
	buffer_add_visible(&line, text);
	buffer_add_byte(&line, '\n');
	write_all(STDERR_FILENO, buffer_span(&line), "standard error");
	buffer_free(&line);
}

void trace_lines(const char *verb, Span lines)
{
	while (settings.trace && lines.size > 0)
		trace(verb, span_cut(&lines, '\n'));
}
