#include "base/message.h"

#include "base/ending.h"
#include "base/escape.h"
#include "sys/io.h"
#include "sys/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_MESSAGE = 4096, LONGEST_EXCERPT = 80, MOST_TOPICS = 32 };

const char *tool_name = "mr";
static const char *_Atomic topics[MOST_TOPICS];
static pthread_mutex_t claiming = PTHREAD_MUTEX_INITIALIZER; /* over adding topics, and the next */
static const char *shared_directory;

const char *excerpt(Span text)
{
	static _Thread_local char ring[4][4 * LONGEST_EXCERPT + 4];
	static _Thread_local size_t next;
	char *const out = ring[next++ % COUNT_OF(ring)];
	char *end = write_escaped(out, (Span){text.data, min_size(text.size, LONGEST_EXCERPT)},
	                          TERMINAL_ESCAPES);
	(void)snprintf(end, 4, "%s", text.size > LONGEST_EXCERPT ? "..." : "");
	return out;
}

/* A hook may meet the fault that began the ending. Only the ending thread gets here. */
static bool repeats_last_failure(Span line)
{
	static char last[LONGEST_MESSAGE];
	static size_t last_size;
	line.size = min_size(line.size, sizeof last);
	const bool repeats = span_equal(line, (Span){last, last_size});
	memcpy(last, line.data, line.size);
	last_size = line.size;
	return repeats;
}

/* Allocates nothing, as it also reports that memory ran out. */
static void say(bool is_fatal, int error, const char *format, va_list arguments)
{
	char text[LONGEST_MESSAGE];
	char line[4 * LONGEST_MESSAGE + 256];
	(void)vsnprintf(text, sizeof text, format, arguments);
	size_t size = (size_t)snprintf(line, 64, "%s: ", tool_name);
	size = (size_t)(write_escaped(line + size, span_of(text), TERMINAL_ESCAPES) - line);
	if (error)
		size += (size_t)snprintf(line + size, 128, ": %.120s", strerror(error));
	line[size++] = '\n';
	if (!is_fatal || !repeats_last_failure((Span){line, size}))
		(void)try_write(STDERR_FILENO, (Span){line, size});
}

void warn(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say(false, 0, format, arguments);
	va_end(arguments);
}

bool has_warned(const char *topic)
{
	for (size_t i = 0; i < MOST_TOPICS && topics[i]; i++)
		if (strcmp(topics[i], topic) == 0)
			return true;
	return false;
}

/* False only if another process of the run was first: a warning is better repeated than lost. */
static bool mark_topic(const char *topic)
{
	const char *directory = shared_directory ? shared_directory : environment("MR_WARNED");
	char path[PATH_MAX];
	if (!directory || snprintf(path, sizeof path, "%s/%s", directory, topic) >= PATH_MAX)
		return true;
	const int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return errno != EEXIST;
	close(fd);
	return true;
}

static bool claim_topic(const char *topic)
{
	pthread_mutex_lock(&claiming);
	size_t i = 0;
	while (i < MOST_TOPICS && topics[i] && strcmp(topics[i], topic) != 0)
		i++;
	const bool is_new = i == MOST_TOPICS || !topics[i];
	if (i < MOST_TOPICS)
		topics[i] = topic;
	const bool is_first = is_new && mark_topic(topic);
	pthread_mutex_unlock(&claiming);
	return is_first;
}

void share_warnings(const char *directory)
{
	pthread_mutex_lock(&claiming);
	shared_directory = directory;
	for (size_t i = 0; i < MOST_TOPICS && topics[i]; i++)
		(void)mark_topic(topics[i]);
	pthread_mutex_unlock(&claiming);
}

void warn_once(const char *topic, const char *format, ...)
{
	if (has_warned(topic) || !claim_topic(topic))
		return;
	va_list arguments;
	va_start(arguments, format);
	say(false, 0, format, arguments);
	va_end(arguments);
}

void fail_data(const char *format, ...)
{
	va_list arguments;
	claim_ending();
	va_start(arguments, format);
	say(true, 0, format, arguments);
	va_end(arguments);
	end_tool(EXIT_DATA);
}

void fail_usage(const char *format, ...)
{
	va_list arguments;
	claim_ending();
	va_start(arguments, format);
	say(true, 0, format, arguments);
	va_end(arguments);
	end_tool(EXIT_TROUBLE);
}

void fail_system(const char *format, ...)
{
	const int error = errno;
	va_list arguments;
	claim_ending();
	va_start(arguments, format);
	say(true, error, format, arguments);
	va_end(arguments);
	end_tool(EXIT_TROUBLE);
}
