#include "record/rejects.h"

#include "base/io.h"
#include "base/message.h"
#include "base/settings.h"
#include "base/temp.h"
#include "record/bad.h"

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

void add_reject(Buffer *to, const char *file, uint64_t line, const char *reason, Span record)
{
	add_escaped(to, span_of(bad_policy.rejects_path));
	buffer_add_byte(to, '\t');
	add_escaped(to, span_of(file));
	buffer_format(to, "\t%" PRIu64 "\t%s\t", line, reason);
	while (span_has(record, '\n')) {
		buffer_add(to, span_cut(&record, '\n'));
		buffer_add_text(to, "\\n");
	}
	buffer_add(to, record);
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
	if (environment("MR_TASK"))
		return STDERR_FILENO;
	if (store < 0 && environment("MR_MK_REJECTS"))
		store = open_file(environment("MR_MK_REJECTS"), O_WRONLY | O_CREAT | O_APPEND);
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
			buffer_add_text(&lines, hands_over ? REJECT_PREFIX : "");
			buffer_add(&lines, hands_over ? whole : line);
			buffer_add_byte(&lines, '\n');
		}
		if (!span_starts_with(rejects, (Span){path.data, path.size + 1}))
			write_lines(hands_over ? handover : descriptor_for(path), &lines, path);
	}
	buffer_free(&lines);
}

Sink rejects_sink = {write_rejects};

void rejects_open(const char *path)
{
	Buffer line = {0};
	bad_policy.rejects_path = strncmp(path, "/dev/", 5) == 0 ? path : resolve_path(path);
	add_escaped(&line, span_of(bad_policy.rejects_path));
	buffer_add_byte(&line, '\n');
	sink_write(&rejects_sink, buffer_span(&line));
	buffer_free(&line);
}

void rejects_close(void)
{
	for (size_t i = 0; i < paths.count; i++)
		close_file(descriptors[i], excerpt(paths.names[i]));
	names_free(&paths);
}
