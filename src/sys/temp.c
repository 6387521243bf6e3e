#include "sys/temp.h"

#include "base/buffer.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/message.h"
#include "sys/limits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Temp *live_temps;

int temp_unnamed(void)
{
	int fd = -1;
#if defined(O_TMPFILE) && !defined(MR_PORTABLE)
	fd = open(temp_dir(), O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);
#endif
	if (fd < 0) {
		char *path = format_text("%s/.mr-XXXXXX", temp_dir());
		lock_exit();
		fd = mkstemp(path);
		if (fd < 0)
			fail_system("%s: cannot create a temporary file", temp_dir());
		(void)fcntl(fd, F_SETFD, FD_CLOEXEC);
		unlink(path);
		unlock_exit();
		free(path);
	}
	return fd;
}

bool is_temp_path(const char *path)
{
	const char *name = strrchr(path, '/');
	return name && strncmp(name, "/.mr-", 5) == 0 &&
	       strspn(name + 5, "0123456789abcdef") == 16 && !name[21];
}

void remove_path(const char *path)
{
	if (unlink(path) == 0)
		return;
	DIR *directory = opendir(path);
	if (directory) {
		for (const struct dirent *entry; (entry = readdir(directory));)
			unlinkat(dirfd(directory), entry->d_name, 0);
		closedir(directory);
	}
	rmdir(path);
}

static void discard_all(Ending ending)
{
	(void)ending;
	stop_children();
	while (live_temps)
		temp_discard(live_temps);
}

/* The guard starts first, so that at no moment would a kill leave the file behind. */
static Temp *create(const char *directory, bool is_directory)
{
	Temp *temp = allocate(1, sizeof *temp);
	*temp = (Temp){.path = format_text("%s/.mr-%016" PRIx64, directory, unique_number()),
	               .fd = -1};
	lock_exit();
	at_ending(discard_all);
	/* Children may add to a directory until their own guard has killed them. */
	temp->guard =
		guard_start("rm -rf -- \"$1\" || { sleep 2; rm -rf -- \"$1\"; }", temp->path, "");
	if (!is_directory)
		temp->fd = open(temp->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (is_directory ? mkdir(temp->path, 0700) != 0 : temp->fd < 0) {
		const int error = errno;
		guard_dismiss(temp->guard);
		fail_with(EXIT_TROUBLE, error, "%s: cannot create a temporary %s", directory,
		          is_directory ? "directory" : "file");
	}
	temp->next = live_temps;
	live_temps = temp;
	unlock_exit();
	return temp;
}

Temp *temp_file(const char *directory)
{
	return create(directory, false);
}
Temp *temp_directory(const char *directory)
{
	return create(directory, true);
}

const char *scratch_directory(void)
{
	static char *path;
	lock_exit();
	if (!path)
		path = access(temp_dir(), W_OK | X_OK) == 0
		               ? resolve_path(temp_directory(temp_dir())->path)
		               : format_text("%s/.mr-unmade", temp_dir());
	unlock_exit();
	return path;
}

static void forget(Temp *temp)
{
	Temp **link = &live_temps;
	while (*link != temp)
		link = &(*link)->next;
	*link = temp->next;
	guard_dismiss(temp->guard);
	free(temp->path);
	free(temp);
}

/* Where the file system or the user's rights do not allow it, the output is no less right. */
void inherit_access(const char *path, const struct stat *old)
{
	(void)chmod(path, old->st_mode & 0777);
	if (lchown(path, old->st_uid, old->st_gid) != 0)
		(void)!lchown(path, (uid_t)-1, old->st_gid);
}

void temp_publish(Temp *temp, const char *target)
{
	struct stat old;
	lock_exit();
	const mode_t mask = umask(077);
	umask(mask);
	if (stat(target, &old) == 0)
		inherit_access(temp->path, &old);
	else
		(void)chmod(temp->path, (temp->fd < 0 ? 0777 : 0666) & ~mask);
	if (rename(temp->path, target) != 0)
		fail_system("%s: cannot put the output in place", target);
	forget(temp);
	unlock_exit();
}

void temp_discard(Temp *temp)
{
	lock_exit();
	remove_path(temp->path);
	/* Emptying a directory takes a descriptor, and only the guard may have one to spare. */
	if (temp->fd < 0 && access(temp->path, F_OK) == 0)
		(void)guard_trigger(&temp->guard);
	forget(temp);
	unlock_exit();
}

char *parent_directory(const char *path)
{
	char *copy = copy_text(span_of(path));
	char *parent = copy_text(span_of(dirname(copy)));
	free(copy);
	return parent;
}

/* Takes an absolute path at which realpath found nothing, and so no loop of links either. */
static char *follow_dangling(char *path)
{
	char link[PATH_MAX];
	const ssize_t size = readlink(path, link, sizeof link);
	if (size <= 0)
		return path;
	const int stem = link[0] == '/' ? 0 : (int)(strrchr(path, '/') + 1 - path);
	char *next = format_text("%.*s%.*s", stem, path, (int)size, link);
	char *resolved = resolve_path(next);
	free(next);
	free(path);
	return resolved;
}

char *resolve_path(const char *path)
{
	char resolved[PATH_MAX];
	if (realpath(path, resolved))
		return copy_text(span_of(resolved));
	if (errno != ENOENT || !*path)
		fail_system("%s: cannot use this path", path);
	char *parent = parent_directory(path);
	char *copy = copy_text(span_of(path));
	if (!realpath(parent, resolved))
		fail_system("%s: cannot use this directory", parent);
	char *whole =
		format_text("%s/%s", strcmp(resolved, "/") == 0 ? "" : resolved, basename(copy));
	free(parent);
	free(copy);
	return follow_dangling(whole);
}

char *resolve_output(const char *path)
{
	char *resolved = resolve_path(path);
	if (faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0 && errno != ENOENT)
		fail_system("%s: cannot write", path);
	return resolved;
}
