#include "counters/write/file.h"

#include "base/message.h"
#include "sys/io.h"
#include "sys/temp.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { START_SIZE = 64 }; /* enough to name any version */

static const char header[] = COUNTER_MAGIC "1\n";

/* Fails unless `text` starts a file that this release reads, or is cut off in its header. */
static void check_counter_header(Span text, const char *path)
{
	if (span_starts_with(text, span_of(header)) || span_starts_with(span_of(header), text))
		return;
	Span rest = text;
	const Span line = span_cut(&rest, '\n');
	if (span_starts_with(line, span_of(COUNTER_MAGIC)))
		fail_usage("%s: a counter file of version %s, and this release reads version 1; "
		           "use a newer mr",
		           path, excerpt(span_after(line, strlen(COUNTER_MAGIC))));
	fail_usage("%s: not a counter file; name a new file, or one that mr wrote", path);
}

void counter_file_lock(const CounterFile *file, int type)
{
	if (file->is_regular && !lock_byte(file->fd, type, 0, true))
		fail_system("%s: cannot lock the counter file", file->path);
}

static uint64_t seek(const CounterFile *file, uint64_t offset, int whence)
{
	const off_t place = file->is_regular ? lseek(file->fd, (off_t)offset, whence) : 0;
	if (place < 0)
		fail_system("%s: cannot seek", file->path);
	return (uint64_t)place;
}

static void write_or_undo(const CounterFile *file, Span bytes, uint64_t old_size)
{
	if (try_write(file->fd, bytes))
		return;
	const int error = errno;
	if (file->is_regular)
		(void)!ftruncate(file->fd, (off_t)old_size);
	fail_with(EXIT_TROUBLE, error, "%s: cannot write counters", file->path);
}

/* Returns how much of the start there is. */
static size_t check_start(const CounterFile *file)
{
	char start[START_SIZE];
	const size_t size = read_at(file->fd, start, sizeof start, 0, file->path);
	check_counter_header((Span){start, size}, file->path);
	return size;
}

CounterFile counter_file_create(const char *path)
{
	CounterFile file = {path, stream_named(path), false};
	if (file.fd != STDOUT_FILENO && file.fd != STDERR_FILENO) {
		file.fd = open_file(path, O_RDWR | (is_temp_path(path) ? 0 : O_CREAT));
		file.is_regular = is_regular_file(file.fd);
	}
	if (file.is_regular)
		check_start(&file);
	else
		write_or_undo(&file, span_of(header), 0);
	return file;
}

CounterFile counter_file_open(const char *path)
{
	if (strcmp(path, "-") == 0)
		return (CounterFile){"stdin", STDIN_FILENO, false};
	const int fd = open_file(path, O_RDONLY);
	return (CounterFile){path, fd, is_regular_file(fd)};
}

uint64_t counter_file_size(const CounterFile *file)
{
	return seek(file, 0, SEEK_END);
}

uint64_t counter_file_append(const CounterFile *file, Span report)
{
	const size_t present = file->is_regular ? check_start(file) : sizeof header;
	uint64_t end = seek(file, 0, SEEK_END);
	if (present < strlen(header)) {
		write_or_undo(file, span_after(span_of(header), present), end);
		end = strlen(header);
	}
	write_or_undo(file, report, end);
	return end;
}

bool counter_file_rewrite(const CounterFile *file, Span report, uint64_t offset, size_t id_end)
{
	/* If the file was cut inside the old report, others may have taken its place. */
	Buffer old = {0};
	const bool there = read_at(file->fd, buffer_room(&old, report.size), report.size, offset,
	                           file->path) == report.size &&
	                   memcmp(old.data, report.data, id_end) == 0 &&
	                   old.data[report.size - 1] == '\n' &&
	                   !span_find((Span){old.data + 1, report.size - 1}, span_of("\nreport\t"));
	buffer_free(&old);
	if (there) {
		seek(file, offset, SEEK_SET);
		write_all(file->fd, report, file->path);
	}
	return there;
}

void counter_file_read(const CounterFile *file, uint64_t offset, Buffer *to)
{
	if (file->is_regular) {
		check_start(file);
		const uint64_t end = seek(file, 0, SEEK_END);
		buffer_room(to, (size_t)(end > offset ? end - offset : 0) + MIB);
		seek(file, offset, SEEK_SET);
	} else {
		for (size_t got = 1; got > 0 && to->size < START_SIZE; to->size += got)
			got = read_some(file->fd, buffer_room(to, KIB), KIB, file->path);
		check_counter_header(buffer_span(to), file->path);
	}
	read_all(file->fd, to, file->path);
}

static off_t life_byte(Span id)
{
	char digits[13] = {0};
	const size_t size = min_size(id.size, sizeof digits - 1);
	memcpy(digits, span_end(id) - size, size);
	const uint64_t far_off = UINT64_C(1) << 48;
	return (off_t)(far_off + strtoull(digits, NULL, 16) % far_off);
}

void mark_alive(const CounterFile *file, Span id, bool alive)
{
	if (file->is_regular &&
	    !lock_byte(file->fd, alive ? F_RDLCK : F_UNLCK, life_byte(id), false))
		fail_system("%s: cannot lock the counter file", file->path);
}

bool is_alive(const CounterFile *file, Span id)
{
	struct flock lock = {
		.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = life_byte(id), .l_len = 1};
	return !file->is_regular || fcntl(file->fd, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}
