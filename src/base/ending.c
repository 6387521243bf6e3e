#include "base/ending.h"

#include "base/span.h"
#include "sys/limits.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static EndingHook *hooks[8];
static size_t hook_count;
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned gate_depth;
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
	if (gate_depth++ > 0)
		return;
	pthread_mutex_lock(&gate);
	/* Ctrl-C also ends the input, which must not pass for its true end and be published. */
	if (fatal_signal)
		end_by_signal(fatal_signal);
}

void unlock_exit(void)
{
	if (--gate_depth == 0)
		pthread_mutex_unlock(&gate);
}

void claim_ending(void)
{
	lock_exit();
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
	claim_ending();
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
