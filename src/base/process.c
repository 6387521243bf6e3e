#include "base/process.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { STACK_SIZE = 2 * MIB };

const char *tool_name = "mr";

const char *environment(const char *name)
{
	const char *value = getenv(name);
	return value && *value ? value : NULL;
}

int64_t clock_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int thread_start(void *(*body)(void *), void *argument)
{
	pthread_t thread;
	pthread_attr_t attributes;
	int error = pthread_attr_init(&attributes);
	if (error)
		return error;
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	error = pthread_create(&thread, &attributes, body, argument);
	pthread_attr_destroy(&attributes);
	return error;
}

bool should_retry(int fd, short event)
{
	struct pollfd ready = {.fd = fd, .events = event};
	if (errno == EAGAIN)
		return poll(&ready, 1, -1) >= 0 || errno == EINTR;
	return errno == EINTR;
}

bool try_write(int fd, Span bytes)
{
	while (bytes.size > 0) {
		const ssize_t written = write(fd, bytes.data, bytes.size);
		if (written >= 0)
			bytes = span_after(bytes, (size_t)written);
		else if (!should_retry(fd, POLLOUT))
			return false;
	}
	return true;
}
