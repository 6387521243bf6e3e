#include "job/journal.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/message.h"
#include "sys/io.h"
#include "sys/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/*
 * Undoes the lines, last first. It is a guard's script so that it runs after SIGKILL too. A line
 * is written ahead of its moves, which may never have happened. The x keeps a final newline.
 *
 * The journal's owner adds lines whose second field is no path: "marked" for a directory that gets
 * its _SUCCESS; and last "committed", or the inode that the output has once it is in place. Past
 * that point nothing is undone, and the displaced directories go unless $2 leaves them to an outer
 * attempt.
 */
static const char undo_script[] =
	"exec <\"$1\"; rm -f -- \"$1\"; sed '1!G;h;$!d' | { status=0 final=\n"
	"while IFS='\t' read -r new old; do\n"
	"  new=$(printf %bx \"$new\") old=$(printf %bx \"$old\"); new=${new%x} old=${old%x}\n"
	"  case $final:$old in\n"
	"  :committed) final=1 ;;\n"
	"  :[0-9]*) ls -di -- \"$new\" | { read -r inode rest; [ \"$inode\" = \"$old\" ]; } &&\n"
	"    final=1 ;;\n"
	"  :marked) [ -f \"$new/_PENDING\" ] || mv -- \"$new/_SUCCESS\" \"$new/_PENDING\" ;;\n"
	"  1:/*) [ -n \"$2\" ] || rm -rf -- \"$old\" ;;\n"
	"  : | :/*)\n"
	"    [ -z \"$old\" ] || [ -d \"$old\" ] || continue\n"
	"    [ ! -f \"$new/_PENDING\" ] || rm -rf -- \"$new\" || status=1\n"
	"    [ -z \"$old\" ] || { [ ! -e \"$new\" ] && mv -- \"$old\" \"$new\"; } || status=1\n"
	"  esac\n"
	"done; exit $status; }";

typedef struct {
	char *directory, *displaced;
	char *pending, *success; /* the paths of its marks */
} Entry;

static Temp *journal;
static Buffer sealed;
static bool commits_by_output;
static Entry *entries;
static size_t entry_count, entry_capacity;

bool is_journalled(void)
{
	return environment("MR_JOURNAL") != NULL;
}

static void append(const char *path, Span lines)
{
	const int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	if (fd < 0)
		fail_system("MR_JOURNAL: cannot join the attempt that keeps %s", path);
	(void)lock_byte(fd, F_WRLCK, 0, true);
	const off_t end = lseek(fd, 0, SEEK_END);
	if (!try_write(fd, lines)) {
		/* Half a path would name another directory. */
		const int error = errno;
		(void)!ftruncate(fd, end);
		fail_with(EXIT_TROUBLE, error, "%s: cannot write", path);
	}
	close_file(fd, path);
}

static void add_line(Buffer *lines, const char *path, const char *second)
{
	add_escaped(lines, span_of(path), EXACT_ESCAPES);
	buffer_add_byte(lines, '\t');
	add_escaped(lines, span_of(second), EXACT_ESCAPES);
	buffer_add_byte(lines, '\n');
}

void journal_add(const char *directory, const char *displaced)
{
	Buffer line = {0};
	add_line(&line, directory, displaced ? displaced : "");
	append(environment("MR_JOURNAL"), buffer_span(&line));
	buffer_free(&line);
}

static void undo(Ending ending)
{
	(void)ending;
	if (!journal)
		return;
	stop_children();
	if (!guard_trigger(&journal->guard))
		warn("cannot take back an output directory; an earlier output may be beside it, "
		     "named .mr-*-old");
}

void journal_begin(Variables *variables)
{
	lock_exit();
	journal = temp_file(temp_dir());
	char *path = resolve_path(journal->path);
	const Guard remover = journal->guard;
	journal->guard = guard_start(undo_script, path, is_journalled() ? "inner" : "");
	guard_dismiss(remover);
	at_ending(undo);
	unlock_exit();
	variables_set(variables, "MR_JOURNAL", path);
	free(path);
}

static void read_entries(void)
{
	read_all(journal->fd, &sealed, journal->path);
	for (Span lines = buffer_span(&sealed); span_has(lines, '\n');) {
		Span line = span_cut(&lines, '\n');
		entries = grow(entries, &entry_capacity, entry_count + 1, sizeof *entries);
		Entry *entry = &entries[entry_count++];
		entry->directory = unescaped_text(span_cut(&line, '\t'));
		entry->displaced = unescaped_text(line);
		entry->pending = format_text("%s/_PENDING", entry->directory);
		entry->success = format_text("%s/_SUCCESS", entry->directory);
	}
}

static void add_commit_point(Buffer *lines, const Writer *output)
{
	struct stat status;
	if (stat(output->temp->path, &status) != 0)
		fail_system("%s: cannot put the output in place", output->name);
	char *inode = format_text("%ju", (uintmax_t)status.st_ino);
	add_line(lines, output->target, inode);
	free(inode);
}

void journal_seal(const Writer *output)
{
	read_entries();
	if (entry_count == 0)
		return;
	Buffer lines = {0};
	for (size_t i = 0; i < entry_count && !is_journalled(); i++)
		if (access(entries[i].pending, F_OK) == 0)
			add_line(&lines, entries[i].directory, "marked");
	commits_by_output = output->temp != NULL;
	if (commits_by_output)
		add_commit_point(&lines, output);
	append(journal->path, buffer_span(&lines));
	buffer_free(&lines);
}

void remove_displaced(const char *directory, const char *displaced)
{
	remove_path(displaced);
	if (access(displaced, F_OK) == 0)
		warn("%s: cannot remove the earlier output, which is now in %s", directory,
		     displaced);
}

void journal_mark(void)
{
	if (is_journalled()) {
		if (sealed.size > 0)
			append(environment("MR_JOURNAL"), buffer_span(&sealed));
		return;
	}
	/* The pipeline may have removed a directory since, or written it twice. */
	for (size_t i = 0; i < entry_count; i++)
		if (rename(entries[i].pending, entries[i].success) != 0 && errno != ENOENT &&
		    errno != ENOTDIR)
			fail_system("%s: cannot create", entries[i].success);
}

void journal_commit(void)
{
	lock_exit();
	if (entry_count > 0 && !commits_by_output &&
	    (lseek(journal->fd, 0, SEEK_END) < 0 ||
	     !try_write(journal->fd, span_of("/\tcommitted\n"))))
		fail_system("%s: cannot write", journal->path);
	for (size_t i = 0; i < entry_count && !is_journalled(); i++)
		if (*entries[i].displaced)
			remove_displaced(entries[i].directory, entries[i].displaced);
	close(journal->fd);
	temp_discard(journal);
	journal = NULL;
	unlock_exit();
}
