#include "counters/write/ends.h"

#include "sys/io.h"

#include <dirent.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

enum { MOST_ENDS = 256 };

/* A file goes without its device, whose number may change while a job's results are stored. */
static void add_end(Ends *ends, const struct stat *status)
{
	const bool is_pipe = S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode);
	const bool is_file = S_ISREG(status->st_mode) && status->st_size > 0;
	if (!is_pipe && !is_file)
		return;
	if (ends->count++ > 0)
		buffer_add_byte(&ends->words, ' ');
	if (is_pipe)
		buffer_format(&ends->words, PIPE_END "%ju:%ju", (uintmax_t)status->st_dev,
		              (uintmax_t)status->st_ino);
	else
		buffer_format(&ends->words, FILE_END "%ju:%jd:%jd.%09ld", (uintmax_t)status->st_ino,
		              (intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec,
		              (long)status->st_mtim.tv_nsec);
}

void ends_add(Ends *ends, const char *path, int fd)
{
	struct stat status;
	if (ends->count < MOST_ENDS && stat_path_or_fd(path, fd, &status))
		add_end(ends, &status);
}

void ends_add_directory(Ends *ends, const char *path)
{
	DIR *listing = opendir(path);
	if (!listing)
		return;
	struct stat status;
	for (const struct dirent *entry; ends->count < MOST_ENDS && (entry = readdir(listing));)
		if (fstatat(dirfd(listing), entry->d_name, &status, 0) == 0)
			add_end(ends, &status);
	closedir(listing);
}

void ends_note(Ends *ends, Tally *tally, const char *key)
{
	tally_note(tally, key, ends->count > 0 ? buffer_span(&ends->words) : span_of("other"));
	buffer_free(&ends->words);
	*ends = (Ends){0};
}

void note_task_ends(Tally *tally, int to, int from)
{
	Ends ends = {0};
	ends_add(&ends, NULL, to);
	ends_note(&ends, tally, "to");
	ends_add(&ends, NULL, from);
	ends_note(&ends, tally, "from");
}
