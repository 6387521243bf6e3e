#include "input/rejects.h"

#include "base/escape.h"
#include "base/message.h"
#include "base/names.h"
#include "base/scan.h"
#include "input/files.h"
#include "sys/io.h"
#include "sys/limits.h"
#include "sys/temp.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every user of a file holds IN_USE; one at a time holds WRITING. */
enum { IN_USE_BYTE, WRITING_BYTE };

static Names paths;
static int *descriptors;
static size_t descriptor_capacity;
static bool follows_a_stage;

void add_reject(Buffer *to, const char *path, const char *file, uint64_t line, const char *reason,
                Span record)
{
	add_escaped(to, span_of(path), EXACT_ESCAPES);
	buffer_add_byte(to, '\t');
	add_escaped(to, span_of(file), EXACT_ESCAPES);
	if (follows_a_stage && strcmp(file, "stdin") == 0)
		buffer_format(to, " of %s", tool_name);
	buffer_format(to, "\t%" PRIu64 "\t%s\t", line, reason);
	add_escaped(to, record, ESCAPE_LF);
	buffer_add_byte(to, '\n');
}

/* Stages that run at once may share a file: only the first empties it. */
static int open_emptied(const char *path)
{
	if (stream_named(path) >= 0)
		return copy_stream(stream_named(path), path);
	const int fd = open_file(path, O_RDWR | O_CREAT | O_APPEND);
	if (is_regular_file(fd)) {
		(void)lock_byte(fd, F_WRLCK, WRITING_BYTE, true);
		struct flock user = {.l_type = F_WRLCK,
		                     .l_whence = SEEK_SET,
		                     .l_start = IN_USE_BYTE,
		                     .l_len = 1};
		if ((fcntl(fd, F_GETLK, &user) != 0 || user.l_type == F_UNLCK) &&
		    ftruncate(fd, 0) != 0)
			fail_system("%s: cannot empty", path);
		(void)lock_byte(fd, F_RDLCK, IN_USE_BYTE, true);
		(void)lock_byte(fd, F_UNLCK, WRITING_BYTE, true);
	}
	return fd;
}

static int descriptor_for(Span path)
{
	const size_t known = paths.count;
	const size_t number = names_add(&paths, path);
	if (number == known) {
		descriptors =
			grow(descriptors, &descriptor_capacity, known + 1, sizeof *descriptors);
		Buffer unescaped = {0};
		add_unescaped(&unescaped, path);
		descriptors[number] = open_emptied(buffer_text(&unescaped));
		buffer_free(&unescaped);
	}
	return descriptors[number];
}

/* The lock keeps the lines of two processes apart where a write is not atomic. */
static void write_lines(int fd, Buffer *lines, Span name)
{
	(void)lock_byte(fd, F_WRLCK, WRITING_BYTE, true);
	if (!try_write(fd, buffer_span(lines)))
		fail_system("%s: cannot save bad records", excerpt(name));
	(void)lock_byte(fd, F_UNLCK, WRITING_BYTE, true);
	lines->size = 0;
}

/* Where a task leaves its rejects for the tool or the mr.mk that runs it; -1 outside a task. */
static int handover_descriptor(void)
{
	static int store = -1;
	const char *path = environment("MR_REJECTS");
	if (store < 0 && path) {
		store = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
		if (store < 0)
			fail_system(
				"%s: cannot hand bad records over (-T on the outer tool chooses "
				"another directory)",
				path);
	}
	return store;
}

/* A path alone on a line only makes the file exist. */
static void write_rejects(Sink *sink, Span rejects)
{
	(void)sink;
	const int handover = handover_descriptor();
	const bool hands_over = handover >= 0;
	Buffer lines = {0};
	while (rejects.size > 0) {
		const Span whole = span_cut(&rejects, '\n');
		Span line = whole;
		const Span path = span_cut(&line, '\t');
		if (hands_over || line.size > 0) {
			buffer_add(&lines, hands_over ? whole : line);
			buffer_add_byte(&lines, '\n');
		}
		if (!span_starts_with(rejects, (Span){path.data, path.size + 1}))
			write_lines(hands_over ? handover : descriptor_for(path), &lines, path);
	}
	buffer_free(&lines);
}

Sink rejects_sink = {write_rejects};

const char *rejects_open(const char *path)
{
	Buffer line = {0};
	follows_a_stage = environment("MR_MK_TASK") && !reads_task_input();
	path = strncmp(path, "/dev/", 5) == 0 ? path : resolve_path(path);
	add_escaped(&line, span_of(path), EXACT_ESCAPES);
	buffer_add_byte(&line, '\n');
	sink_write(&rejects_sink, buffer_span(&line));
	buffer_free(&line);
	return path;
}

void rejects_close(void)
{
	for (size_t i = 0; i < paths.count; i++)
		close_file(descriptors[i], excerpt(paths.names[i]));
	names_free(&paths);
}

/* A last line with no end was torn by a kill, and is dropped. */
void rejects_collect(const char *handover, Sink *sink)
{
	if (access(handover, F_OK) != 0)
		return;
	const int fd = open_file(handover, O_RDONLY);
	Buffer lines = {0};
	for (size_t got; (got = read_some(fd, buffer_room(&lines, MIB), MIB, handover)) > 0;) {
		const size_t ended = whole_lines_size((Span){lines.data + lines.size, got});
		const size_t whole = ended > 0 ? lines.size + ended : 0;
		lines.size += got;
		sink_write(sink, (Span){lines.data, whole});
		buffer_drop(&lines, whole);
	}
	buffer_free(&lines);
	close(fd);
	unlink(handover);
}
