#include "job/shell.h"

#include "base/message.h"
#include "sys/io.h"
#include "sys/temp.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * One line, so that bash's messages keep the user's line numbers. 141 is death by SIGPIPE. The
 * ERR trap pardons it but cannot change $?, so the EXIT trap does, provided that no command but
 * its own has begun since: in `a | head && b` nothing was pardoned, and b was skipped.
 */
static const char bash_prologue[] =
	"set -E -o pipefail; "
	"trap 'for _mr_status in \"${PIPESTATUS[@]}\" $?; do "
	"case $_mr_status in 0|141) ;; *) exit $_mr_status;; esac; done; "
	"trap \"_mr_since=\\$((\\${_mr_since-0} + 1))\" DEBUG; _mr_since=0' ERR; "
	"trap 'case $?:${_mr_since-} in 141:[01]) exit 0;; esac' EXIT; ";
static const char posix_prologue[] = "set -e -o pipefail; ";

static char *shell;
static bool is_bash;

/* A new string, or NULL. */
static char *find_program(const char *name)
{
	const char *directories = environment("PATH");
	for (Span rest = span_of(directories ? directories : "/usr/bin:/bin"); rest.size > 0;) {
		const Span directory = span_cut(&rest, ':');
		char *path = format_text("%.*s%s/%s", (int)directory.size, directory.data,
		                         directory.size ? "" : ".", name);
		struct stat status;
		if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
			return path;
		free(path);
	}
	return NULL;
}

static bool has_pipefail(const char *path)
{
	const int nowhere = open_file("/dev/null", O_RDWR);
	const pid_t child = child_start((const char *[]){path, "-c", posix_prologue, NULL},
	                                (const int[]){nowhere, nowhere, nowhere}, NULL);
	close(nowhere);
	return shell_succeeded(child_wait(child));
}

static void choose_shell(void)
{
	static const char *const others[] = {"sh", "ksh"};
	shell = find_program("bash");
	is_bash = shell != NULL;
	for (size_t i = 0; i < COUNT_OF(others) && !shell; i++) {
		char *path = find_program(others[i]);
		if (path && has_pipefail(path))
			shell = path;
		else
			free(path);
	}
}

static pid_t start_sharing_warnings(const char *const argv[], const int streams[3],
                                    Variables *variables)
{
	if (!environment("MR_WARNED")) {
		share_warnings(scratch_directory());
		variables_set(variables, "MR_WARNED", scratch_directory());
	}
	return child_start(argv, streams, variables);
}

pid_t command_start(const char *command, const int streams[3], Variables *variables)
{
	variables_set(variables, "MR_COUNTERS", NULL);
	variables_set(variables, "MR_ATTEMPT", NULL);
	return start_sharing_warnings((const char *[]){"/bin/sh", "-c", command, NULL}, streams,
	                              variables);
}

pid_t shell_start(const char *pipeline, const int streams[3], Variables *variables)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, choose_shell);
	if (!shell)
		fail_usage("no shell in PATH has pipefail, so a failure could go unseen; install "
		           "bash");
	char *script = format_text("%s%s", is_bash ? bash_prologue : posix_prologue, pipeline);
	/* Without --norc, bash reads ~/.bashrc if its input is a socket. */
	const char *const bash_words[] = {shell, "--norc", "-c", script, "bash", NULL};
	const char *const posix_words[] = {shell, "-c", script, NULL};
	const pid_t child =
		start_sharing_warnings(is_bash ? bash_words : posix_words, streams, variables);
	free(script);
	return child;
}

bool shell_succeeded(int status)
{
	return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}
