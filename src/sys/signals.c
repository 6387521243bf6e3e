#include "sys/signals.h"

#include "base/message.h"
#include "sys/child.h"
#include "sys/io.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

static int signal_pipe[2];
static void (*ticks[2])(void);
static size_t tick_count;

static void pass_signal_on(int number)
{
	const int saved = errno;
	const char byte = (char)number;
	if (number != SIGTSTP)
		note_fatal_signal(number);
	(void)!write(signal_pipe[1], &byte, 1);
	errno = saved;
}

/* Children are in a process group of their own, which the terminal's Ctrl-Z does not reach. */
static void suspend(void)
{
	/* Stopping with the counter file locked would stop every job that shares it. */
	lock_exit();
	signal_children(SIGTSTP);
	(void)raise(SIGSTOP);
	signal_children(SIGCONT);
	unlock_exit();
}

static void *await_signals(void *unused)
{
	for (;;) {
		struct pollfd signals = {.fd = signal_pipe[0], .events = POLLIN};
		char number = 0;
		if (poll(&signals, 1, 1000) > 0 && read(signal_pipe[0], &number, 1) == 1) {
			if (number != SIGTSTP)
				end_by_signal(number);
			suspend();
		}
		lock_exit();
		for (size_t i = 0; i < tick_count; i++)
			ticks[i]();
		unlock_exit();
	}
	return unused;
}

/* The plugs face the wrong way, so using one fails as using the closed descriptor would. */
static void plug_closed_descriptors(void)
{
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 &&
		    open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
			fail_system("cannot open /dev/null");
}

void signals_start(void)
{
	static const int handled[] = {SIGHUP, SIGINT, SIGTERM, SIGTSTP};
	plug_closed_descriptors();
	make_pipe(signal_pipe);
	(void)signal(SIGPIPE, SIG_IGN);
	(void)signal(SIGXFSZ, SIG_IGN);
	(void)signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < COUNT_OF(handled); i++) {
		struct sigaction action;
		if (sigaction(handled[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			continue;
		action = (struct sigaction){.sa_handler = pass_signal_on, .sa_flags = SA_RESTART};
		sigaction(handled[i], &action, NULL);
	}
	errno = thread_start(await_signals, NULL);
	if (errno)
		fail_system("cannot start a thread");
}

void every_second(void (*tick)(void))
{
	lock_exit();
	if (tick_count < COUNT_OF(ticks))
		ticks[tick_count++] = tick;
	unlock_exit();
}
