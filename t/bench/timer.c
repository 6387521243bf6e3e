/*
 * timer FILE PROGRAM [ARGUMENT...]: runs the program and, if it succeeds, appends to FILE its wall
 * seconds and the peak KiB of its largest process.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static long peak_kib(void)
{
	struct rusage usage;
	getrusage(RUSAGE_CHILDREN, &usage);
#ifdef __APPLE__
	return usage.ru_maxrss / 1024;
#else
	return usage.ru_maxrss;
#endif
}

int main(int argc, char **argv)
{
	if (argc < 3) {
		(void)fputs("usage: timer FILE PROGRAM [ARGUMENT...]\n", stderr);
		return 2;
	}
	const double start = now();
	const pid_t child = fork();
	if (child == 0) {
		execvp(argv[2], argv + 2);
		perror(argv[2]);
		_exit(127);
	}
	int status;
	if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
		return 1;
	const double seconds = now() - start;
	FILE *file = fopen(argv[1], "a");
	if (file)
		(void)fprintf(file, "%.6f %ld\n", seconds, peak_kib());
	if (!file || fclose(file) != 0) {
		perror(argv[1]);
		return 2;
	}
	return 0;
}
