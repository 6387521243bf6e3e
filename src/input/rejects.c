#include "input/rejects.h"

#include "base/escape.h"
#include "base/message.h"
#include "base/scan.h"
#include "sys/io.h"
#include "sys/temp.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Every user of a file holds IN_USE; one at a time holds WRITING. */
enum { IN_USE_BYTE, WRITING_BYTE };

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

static int descriptor_for(RejectFiles *files, Span path)
{
	const size_t known = files->paths.count;
	const size_t number = names_add(&files->paths, path);
	if (number == known) {
		char *name = unescaped_text(path);
		files->descriptors =
			grow(files->descriptors, &files->capacity, known + 1, sizeof(int));
		files->descriptors[number] = open_emptied(name);
		free(name);
	}
	return files->descriptors[number];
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

/* Inside a task, opens $MR_REJECTS. */
static bool hands_over(RejectFiles *files)
{
	const char *path = environment("MR_REJECTS");
	if (path && files->handover < 0)
		files->handover = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
	if (path && files->handover < 0)
		fail_system("%s: cannot hand bad records over (-T on the outer tool chooses "
		            "another directory)",
		            path);
	return path != NULL;
}

/* A path alone on a line only makes the file exist. */
static void write_rejects(Sink *sink, Span rejects)
{
	RejectFiles *files = (RejectFiles *)sink;
	const bool is_passing = hands_over(files);
	Buffer lines = {0};
	while (rejects.size > 0) {
		const Span whole = span_cut(&rejects, '\n');
		Span line = whole;
		const Span path = span_cut(&line, '\t');
		if (is_passing || line.size > 0) {
			buffer_add(&lines, is_passing ? whole : line);
			buffer_add_byte(&lines, '\n');
		}
		if (!span_starts_with(rejects, (Span){path.data, path.size + 1}))
			write_lines(is_passing ? files->handover : descriptor_for(files, path),
			            &lines, path);
	}
	buffer_free(&lines);
}

RejectFiles rejects_new(void)
{
	return (RejectFiles){.sink = {write_rejects}, .handover = -1};
}

const char *rejects_open(RejectFiles *files, const char *path)
{
	Buffer line = {0};
	path = strncmp(path, "/dev/", 5) == 0 ? path : resolve_path(path);
	add_escaped(&line, span_of(path), EXACT_ESCAPES);
	buffer_add_byte(&line, '\n');
	sink_write(&files->sink, buffer_span(&line));
	buffer_free(&line);
	return path;
}

void rejects_close(RejectFiles *files)
{
	for (size_t i = 0; i < files->paths.count; i++)
		close_file(files->descriptors[i], excerpt(files->paths.names[i]));
	names_free(&files->paths);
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
