/* terminal COLUMNS COMMAND: runs it on a terminal, typing standard input and printing the screen.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_on(const char *path, const char *columns, const char *command)
{
	const struct winsize size = {.ws_row = 24,
	                             .ws_col = (unsigned short)strtol(columns, NULL, 10)};
	setsid();
	const int terminal = open(path, O_RDWR);
	ioctl(terminal, TIOCSCTTY, 0);
	ioctl(terminal, TIOCSWINSZ, &size);
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		dup2(terminal, fd);
	(void)signal(SIGINT, SIG_DFL);
	execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	_exit(127);
}

static int copy_some(int from, int to)
{
	char bytes[4096];
	const ssize_t got = read(from, bytes, sizeof bytes);
	return got > 0 && write(to, bytes, (size_t)got) == got;
}

int main(int argc, char **argv)
{
	const int screen = posix_openpt(O_RDWR | O_NOCTTY);
	if (argc != 3 || screen < 0 || grantpt(screen) != 0 || unlockpt(screen) != 0)
		return 125;
	const pid_t child = fork();
	if (child == 0)
		run_on(ptsname(screen), argv[1], argv[2]);
	struct pollfd ends[] = {{screen, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}};
	while (poll(ends, 2, -1) > 0 && (!ends[0].revents || copy_some(screen, STDOUT_FILENO)))
		if (ends[1].revents && !copy_some(STDIN_FILENO, screen))
			ends[1].fd = -1;
	int status = 0;
	if (waitpid(child, &status, 0) < 0)
		return 125;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
