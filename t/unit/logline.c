/* Holds the quick way to cut a log's line against the plain one, on sound and damaged lines. */
#include "input/logline.h"
#include "base/cpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 30000, LONGEST_LINE = 512, MOST_SLIPS = 4 };

#define TIME "10/Oct/2025:13:55:36 -0700"
#define LONG "/a-value-that-goes-on-for-more-than-the-sixty-four-bytes-of-one-scan.html"

static const struct {
	const char *format;
	const char *line;
} samples[] = {
	{"combined",
         "1.2.3.4 - - [" TIME "] \"GET " LONG " HTTP/1.1\" 200 1234567 \"-\" \"a (b)\""},
	{"common", "::1 - ann [" TIME "] \"-\" 408 - \"x\" 7"},
	{"$remote_addr|$remote_user|$time_local|$a|$msec", "::1|-|" TIME "|" LONG "|1.5"},
	{"<$time_iso8601] $upstream_status $request_time--$a a long fixed text $remote_user",
         "<2025-10-10T13:55:36Z] 502, 200 : - 0.1--x a long fixed text ann"},
	{"$remote_user $status\\t$a $msec-$bytes_sent", "- 200\tx 1.5-12"},
};

static size_t below(size_t limit)
{
	static uint64_t state = 1;
	state = state * UINT64_C(6364136223846793005) + 1;
	return (size_t)(state >> 33) % limit;
}

/* Adds, drops or changes a few bytes, and puts after the LF what a careless scan would take. */
static Span damaged(char *line, const char *sound)
{
	static const char marks[] = "  \"\"\\\\--[]|,:\t09a\xff";
	size_t size = strlen(sound);
	memcpy(line, sound, size);
	for (size_t slips = below(MOST_SLIPS); slips > 0; slips--) {
		const size_t at = below(size), dropped = below(2), added = below(2);
		memmove(line + at + added, line + at + dropped, size - at - dropped);
		memset(line + at, marks[below(sizeof marks - 1)], added);
		size = size + added - dropped;
	}
	size = below(8) == 0 ? below(size) : size;
	line[size] = '\n';
	for (size_t i = 1; i < PADDING; i++)
		line[size + i] = marks[below(sizeof marks - 1)];
	return (Span){line, size};
}

static bool agrees(const LogLayout *layout, Span line, Span *quick)
{
	Span plain[MOST_LOG_FIELDS + 1];
	Misfit misfit;
	if (!log_cut(layout, line, plain, &misfit))
		return false;
	log_cut_request(layout, quick);
	log_cut_request(layout, plain);
	for (size_t i = 0; i < layout->fields.count; i++)
		if (!span_equal(quick[i], plain[i]))
			return false;
	return true;
}

static void check_sample(const char *format, const char *sound)
{
	LogLayout *layout = log_layout_of(format);
	size_t taken = 0;
	for (size_t round = 0; round < ROUNDS; round++) {
		char room[LONGEST_LINE + PADDING];
		Span values[MOST_LOG_FIELDS + 1];
		const Span line = damaged(room, sound);
		if (!log_cut_quickly(layout, line, values))
			continue;
		taken++;
		if (!agrees(layout, line, values))
			printf("%s: they differ on %.*s\n", format, (int)line.size, line.data);
	}
	if (taken < ROUNDS / 8)
		printf("%s: the quick way took only %zu lines\n", format, taken);
	log_layout_free(layout);
}

int main(void)
{
	cpu_detect();
	for (size_t i = 0; i < COUNT_OF(samples); i++)
		check_sample(samples[i].format, samples[i].line);
	return 0;
}
