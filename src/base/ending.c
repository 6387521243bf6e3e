#include "base/ending.h"

#include "base/process.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static EndingHook *hooks[8];
static size_t hook_count;
static pthread_mutex_t exit_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned lock_depth;
static _Atomic int fatal_signal;

void note_fatal_signal(int number)
{
	fatal_signal = number;
}

int noted_fatal_signal(void)
{
	return fatal_signal;
}

void lock_exit(void)
{
	if (lock_depth++ > 0)
		return;
	pthread_mutex_lock(&exit_lock);
	/* Ctrl-C also ends the input, which must not pass for its true end and be published. */
	if (fatal_signal)
		end_by_signal(fatal_signal);
}

void unlock_exit(void)
{
	if (--lock_depth == 0)
		pthread_mutex_unlock(&exit_lock);
}

void at_ending(EndingHook *hook)
{
	lock_exit();
	size_t i = 0;
	while (i < hook_count && hooks[i] != hook)
		i++;
	if (i == COUNT_OF(hooks))
		abort();
	hooks[i] = hook;
	hook_count = max_size(hook_count, i + 1);
	unlock_exit();
}

static void run_hooks(Ending ending)
{
	lock_exit();
	while (hook_count > 0)
		hooks[--hook_count](ending);
}

static _Noreturn void die_of(int number)
{
	(void)signal(number, SIG_DFL);
	(void)raise(number);
	_exit(128 + number);
}

void end_tool(int status)
{
	run_hooks(status == 0 ? ENDING_OK : ENDING_FAILED);
	exit(status);
}

void print_message(const char *text, int error)
{
	char line[LONGEST_MESSAGE + 256];
	(void)snprintf(line, sizeof line, "%.60s: %s%s%.120s\n", tool_name, text, error ? ": " : "",
	               error ? strerror(error) : "");
	(void)try_write(STDERR_FILENO, span_of(line));
}

/* A hook may meet the fault that began the ending, which is not printed again. */
void end_with_message(int status, const char *text, int error)
{
	static char last_text[LONGEST_MESSAGE];
	static int last_error;
	lock_exit();
	if (error != last_error || strcmp(text, last_text) != 0)
		print_message(text, error);
	(void)snprintf(last_text, sizeof last_text, "%s", text);
	last_error = error;
	end_tool(status);
}

void end_by_signal(int number)
{
	run_hooks(ENDING_FAILED);
	die_of(number);
}

void end_by_closed_pipe(void)
{
	run_hooks(ENDING_PIPE);
	if (environment("MR_ATTEMPT"))
		exit(0);
	die_of(SIGPIPE);
}
