/* Descriptor I/O that survives short transfers and interruptions. `name` is for messages. */
#ifndef MR_SYS_IO_H
#define MR_SYS_IO_H

#include "base/buffer.h"
#include "base/message.h"

#include <sys/stat.h>

/* Bytes moved to and from regular files, for the file system counters. Callers add to them. */
extern _Atomic uint64_t file_bytes_read, file_bytes_written;

/* Opens close-on-exec, or fails. A new file gets the user's usual mode. */
int open_file(const char *path, int flags);
/*
 * The descriptor that /dev/stdout, /dev/stderr or /dev/fd/N names, or -1 for any other path. Opened
 * anew, a redirected stream would get a second position, and lose text.
 */
int stream_named(const char *path);
/* A close-on-exec copy of a descriptor that the tool was started with, or fails. */
int copy_stream(int fd, const char *name);
void close_file(int fd, const char *name);
bool is_regular_file(int fd);
/* In columns; 0 if it is no terminal, or does not tell. */
size_t terminal_width(int fd);
/* stat, but NULL and "-" stand for the descriptor. False, with errno set, if it fails. */
bool stat_path_or_fd(const char *path, int fd, struct stat *status);
/* Whether `path`, taken in the same way, is the file that has this status. */
bool is_same_file(const char *path, int fd, const struct stat *status);
/* Whether `path`, if not NULL, is a regular file, and the same as `other` ("-" for stdin). */
bool is_also_named(const char *path, const char *other);
/* Both ends are close-on-exec. */
void make_pipe(int ends[2]);

/* Linux rations a user's pipe buffers, so the long one is not for tasks, which are many. */
enum { BLOCK_PIPE = 256 * KIB, LONG_PIPE = MIB };

/* Asks for a pipe buffer of at least this size; harmless on anything else. */
void widen_pipe(int fd, int size);

/* At most `size` bytes; 0 at the end. */
size_t read_some(int fd, char *to, size_t size, const char *name);
/* Exactly `size` bytes, unless the file ends first. */
size_t read_at(int fd, char *to, size_t size, uint64_t offset, const char *name);
/* Adds everything up to the end. */
void read_all(int fd, Buffer *to, const char *name);

/* Fails on a closed pipe too, since the output may still be wanted. */
void write_to_stderr(Span bytes);

/*
 * Sets or, with F_UNLCK, clears an fcntl lock on one byte. False, with errno set, if it cannot.
 * A fatal signal ends the tool during the wait, even under lock_exit.
 */
bool lock_byte(int fd, int type, off_t offset, bool wait);

#endif
