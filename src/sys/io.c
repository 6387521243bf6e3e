#include "sys/io.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
	FIRST_PAUSE_NS = 50 * 1000,
	LONGEST_PAUSE_NS = 5 * 1000 * 1000,
	/* How long a tool that was told to end still waits for a lock, to report that it failed. */
	LAST_CHANCE_NS = 300 * 1000 * 1000,
};

_Atomic uint64_t file_bytes_read, file_bytes_written;

int open_file(const char *path, int flags)
{
	int fd;
	do
		fd = open(path, flags | O_CLOEXEC, 0666);
	while (fd < 0 && errno == EINTR);
	if (fd < 0)
		fail_system("%s: cannot open", path);
	return fd;
}

int stream_named(const char *path)
{
	const Span prefix = span_of("/dev/fd/"), name = span_of(path);
	int64_t fd;
	if (span_starts_with(name, prefix) && span_to_integer(span_after(name, prefix.size), &fd))
		return fd >= 0 && fd <= INT_MAX ? (int)fd : -1;
	return span_is(name, "/dev/stdout")   ? STDOUT_FILENO
	       : span_is(name, "/dev/stderr") ? STDERR_FILENO
	                                      : -1;
}

int copy_stream(int fd, const char *name)
{
	/* All that the tool opens for itself is close-on-exec. */
	if (fcntl(fd, F_GETFD) != 0)
		fail_usage("%s: that descriptor is not open", name);
	const int copy = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (copy < 0)
		fail_system("%s: cannot open", name);
	return copy;
}

void close_file(int fd, const char *name)
{
	if (close(fd) != 0 && errno != EINTR)
		fail_system("%s: cannot close", name);
}

size_t terminal_width(int fd)
{
#ifdef TIOCGWINSZ
	struct winsize window;
	if (ioctl(fd, TIOCGWINSZ, &window) == 0)
		return window.ws_col;
#endif
	(void)fd;
	return 0;
}

bool is_regular_file(int fd)
{
	struct stat status;
	return fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

bool stat_path_or_fd(const char *path, int fd, struct stat *status)
{
	return (path && strcmp(path, "-") != 0 ? stat(path, status) : fstat(fd, status)) == 0;
}

bool is_same_file(const char *path, int fd, const struct stat *status)
{
	struct stat other;
	return stat_path_or_fd(path, fd, &other) && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

bool is_also_named(const char *path, const char *other)
{
	struct stat status;
	return path && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
	       is_same_file(other, STDIN_FILENO, &status);
}

/* Children start under lock_exit too, so none inherits an end before it is marked. */
void make_pipe(int ends[2])
{
	lock_exit();
	if (pipe(ends) != 0 || fcntl(ends[0], F_SETFD, FD_CLOEXEC) != 0 ||
	    fcntl(ends[1], F_SETFD, FD_CLOEXEC) != 0)
		fail_system("cannot make a pipe");
	unlock_exit();
}

void widen_pipe(int fd, int size)
{
#if defined(F_SETPIPE_SZ) && !defined(MR_PORTABLE)
	if (fcntl(fd, F_GETPIPE_SZ) < size)
		(void)fcntl(fd, F_SETPIPE_SZ, size);
#else
	(void)fd;
	(void)size;
#endif
}

size_t read_some(int fd, char *to, size_t size, const char *name)
{
	ssize_t got;
	while ((got = read(fd, to, size)) < 0)
		if (!should_retry(fd, POLLIN))
			fail_system("%s: cannot read", name);
	return (size_t)got;
}

size_t read_at(int fd, char *to, size_t size, uint64_t offset, const char *name)
{
	size_t done = 0;
	while (done < size) {
		const ssize_t got = pread(fd, to + done, size - done, (off_t)(offset + done));
		if (got == 0)
			break;
		if (got > 0)
			done += (size_t)got;
		else if (errno != EINTR)
			fail_system("%s: cannot read", name);
	}
	return done;
}

void read_all(int fd, Buffer *to, const char *name)
{
	enum { STEP = 256 * KIB };
	for (size_t got; (got = read_some(fd, buffer_room(to, STEP), STEP, name)) > 0;)
		to->size += got;
}

void write_to_stderr(Span bytes)
{
	if (!try_write(STDERR_FILENO, bytes))
		fail_system("standard error: cannot write");
}

/*
 * Polls, since F_SETLKW would sit out a signal, and takes two processes whose threads wait for
 * different locks for a deadlock.
 */
bool lock_byte(int fd, int type, off_t offset, bool wait)
{
	struct flock lock = {
		.l_type = (short)type, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
	long pause = FIRST_PAUSE_NS, since_signal = 0;
	while (fcntl(fd, F_SETLK, &lock) != 0) {
		if (errno != EINTR && !(wait && (errno == EAGAIN || errno == EACCES)))
			return false;
		since_signal += noted_fatal_signal() ? pause : 0;
		if (since_signal > LAST_CHANCE_NS)
			end_by_signal(noted_fatal_signal());
		(void)nanosleep(&(struct timespec){.tv_nsec = pause}, NULL);
		pause = pause < LONGEST_PAUSE_NS ? 2 * pause : pause;
	}
	return true;
}
