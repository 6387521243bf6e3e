#include "base/message.h"

#include "base/escape.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_EXCERPT = 80, MOST_TOPICS = 32 };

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

/* `message` has room for LONGEST_MESSAGE. */
static void compose(char *message, const char *format, va_list arguments)
{
	char text[LONGEST_MESSAGE / 4];
	(void)vsnprintf(text, sizeof text, format, arguments);
	*write_escaped(message, span_of(text), TERMINAL_ESCAPES) = '\0';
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
	const bool is_new = !shared_directory;
	shared_directory = directory;
	for (size_t i = 0; is_new && i < MOST_TOPICS && topics[i]; i++)
		(void)mark_topic(topics[i]);
	pthread_mutex_unlock(&claiming);
}

void warn_once(const char *topic, const char *format, ...)
{
	if (topic && (has_warned(topic) || !claim_topic(topic)))
		return;
	char message[LONGEST_MESSAGE];
	va_list arguments;
	va_start(arguments, format);
	compose(message, format, arguments);
	va_end(arguments);
	print_message(message, 0);
}

void fail_with(int status, int error, const char *format, ...)
{
	char message[LONGEST_MESSAGE];
	va_list arguments;
	va_start(arguments, format);
	compose(message, format, arguments);
	va_end(arguments);
	end_with_message(status, message, error);
}

void write_all(int fd, Span bytes, const char *name)
{
	if (try_write(fd, bytes))
		return;
	if (errno == EPIPE)
		end_by_closed_pipe();
	fail_system("%s: cannot write", name);
}
