/*
 * Preloaded into the tools, it makes one call go wrong. It needs glibc.
 *
 *   FAULT_CALL   read, write, close, open, rename, unlink, pipe, alloc, spawn or thread
 *   FAULT_AT     which such call of each tool fails, from 1; 0 instead makes every other read or
 *                write be interrupted, and the rest short
 *   FAULT_SIGNAL if set, the tool gets this signal at that call instead
 *   FAULT_MARK   a directory that is made when a call has been failed
 */
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <unistd.h>

/* NOLINTBEGIN: these take the names of the C library's functions, and call them */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

static const char *chosen = "";
static long chosen_at;
static int chosen_signal;
static _Atomic long calls;

__attribute__((constructor)) static void choose(void)
{
	if (strncmp(program_invocation_short_name, "mr-", 3) != 0 || !getenv("FAULT_CALL"))
		return;
	chosen_at = strtol(getenv("FAULT_AT"), NULL, 10);
	chosen_signal = getenv("FAULT_SIGNAL") ? atoi(getenv("FAULT_SIGNAL")) : 0;
	chosen = getenv("FAULT_CALL");
}

static bool fails(const char *call, int error)
{
	if (strcmp(call, chosen) != 0)
		return false;
	const long number = ++calls;
	if (chosen_at ? number != chosen_at : number % 2 == 0)
		return false;
	mkdir(getenv("FAULT_MARK"), 0700);
	if (chosen_signal)
		return kill(getpid(), chosen_signal) != 0;
	errno = chosen_at ? error : EINTR;
	return true;
}

static size_t shortened(const char *call, size_t size)
{
	return chosen_at == 0 && strcmp(call, chosen) == 0 ? (size + 2) / 3 : size;
}

ssize_t read(int fd, void *to, size_t size)
{
	return fails("read", EIO) ? -1 : REAL(read)(fd, to, shortened("read", size));
}

ssize_t pread64(int fd, void *to, size_t size, off_t offset)
{
	return fails("read", EIO) ? -1 : REAL(pread64)(fd, to, shortened("read", size), offset);
}

ssize_t write(int fd, const void *from, size_t size)
{
	return fd != 2 && fails("write", ENOSPC)
	               ? -1
	               : REAL(write)(fd, from, fd == 2 ? size : shortened("write", size));
}

int close(int fd)
{
	const int result = REAL(close)(fd);
	return fails("close", EIO) ? -1 : result;
}

int open64(const char *path, int flags, ...)
{
	va_list rest;
	va_start(rest, flags);
	const unsigned mode = va_arg(rest, unsigned);
	va_end(rest);
	return fails("open", EMFILE) ? -1 : REAL(open64)(path, flags, mode);
}

int rename(const char *from, const char *to)
{
	return fails("rename", EIO) ? -1 : REAL(rename)(from, to);
}
int unlink(const char *path)
{
	return fails("unlink", EIO) ? -1 : REAL(unlink)(path);
}
int pipe(int ends[2])
{
	return fails("pipe", EMFILE) ? -1 : REAL(pipe)(ends);
}
void *malloc(size_t size)
{
	return fails("alloc", ENOMEM) ? NULL : __libc_malloc(size);
}
void *calloc(size_t count, size_t size)
{
	return fails("alloc", ENOMEM) ? NULL : __libc_calloc(count, size);
}
void *realloc(void *memory, size_t size)
{
	return fails("alloc", ENOMEM) ? NULL : __libc_realloc(memory, size);
}

void *mmap64(void *at, size_t size, int access, int flags, int fd, off_t offset)
{
	return fails("alloc", ENOMEM) ? (void *)-1
	                              : REAL(mmap64)(at, size, access, flags, fd, offset);
}

int posix_spawnp(void *pid, const char *file, void *actions, void *attributes, void *argv,
                 void *environment)
{
	return fails("spawn", EAGAIN)
	               ? EAGAIN
	               : REAL(posix_spawnp)(pid, file, actions, attributes, argv, environment);
}

int pthread_create(void *thread, void *attributes, void *body, void *argument)
{
	return fails("thread", EAGAIN) ? EAGAIN
	                               : REAL(pthread_create)(thread, attributes, body, argument);
}
/* NOLINTEND */
