#include "job/reporter.h"

#include "base/message.h"
#include "counters/write/report.h"
#include "sys/io.h"

#include <pthread.h>
#include <unistd.h>

enum { LONGEST_STATUS = 512 };

static bool take_prefix(Span *line, const char *prefix)
{
	const bool found = span_starts_with(*line, span_of(prefix));
	*line = span_after(*line, found ? strlen(prefix) : 0);
	return found;
}

/* As Hadoop: the text is trimmed, commas at its end are dropped, and three pieces must remain. */
static bool take_counter(Tally *tally, Span text)
{
	text = span_trim(text);
	while (text.size > 0 && text.data[text.size - 1] == ',')
		text.size--;
	const Span group = span_cut(&text, ',');
	const Span name = span_cut(&text, ',');
	int64_t amount;
	if (!span_to_integer(text, &amount))
		return false;
	tally_count(tally, group, name, amount);
	return true;
}

static bool take_report(Tally *tally, Span line)
{
	if (take_prefix(&line, REPORTER_PREFIX "counter:"))
		return take_counter(tally, line);
	if (take_prefix(&line, REPORTER_PREFIX "status:")) {
		line = span_trim(line);
		line.size = min_size(line.size, LONGEST_STATUS);
		tally_note(tally, "status", line);
		if (reports_to_stderr()) {
			Buffer copy = {0};
			buffer_format(&copy, REPORTER_PREFIX "status:%.*s\n", (int)line.size,
			              line.data);
			(void)try_write(STDERR_FILENO, buffer_span(&copy));
			buffer_free(&copy);
		}
		return true;
	}
	return false;
}

/* The lock keeps the lines of tasks apart where one write is not atomic. */
void reporter_pass_on(Span text)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	(void)try_write(STDERR_FILENO, text);
	pthread_mutex_unlock(&lock);
}

void reporter_take(const Reporter *reporter, Span lines)
{
	const char *unsent = lines.data;
	while (lines.size > 0) {
		const Span line = span_cut(&lines, '\n');
		if (!span_starts_with(line, span_of(REPORTER_PREFIX)))
			continue;
		reporter_pass_on(span_between(unsent, line.data));
		unsent = lines.data;
		if (!take_report(reporter->tally, line))
			warn_once("reporter-line",
			          "ignored '%s', and any more like it; write "
			          "reporter:counter:GROUP,NAME,N with no other comma",
			          excerpt(line));
	}
	reporter_pass_on(span_between(unsent, lines.data));
}
