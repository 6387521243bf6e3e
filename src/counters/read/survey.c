#include "counters/read/survey.h"

#include "base/message.h"
#include "counters/read/ledger.h"
#include "counters/write/builtin.h"
#include "sys/io.h"

#include <inttypes.h>

enum { TAIL_SIZE = 16 * KIB };

int64_t add_weight(int64_t weight, int64_t value)
{
	const bool overflows = value < 0 ? __builtin_sub_overflow(weight, value, &weight)
	                                 : __builtin_add_overflow(weight, value, &weight);
	return overflows ? INT64_MAX : weight;
}

static int64_t weigh(Span text, int64_t weight)
{
	for (Count count; next_count(&text, &count);)
		weight = add_weight(weight, count.value);
	return weight;
}

static bool has_counter(Span text, Span wanted)
{
	for (Count count; next_count(&text, &count);)
		if (!count.is_damaged && span_equal(count.key, wanted))
			return true;
	return false;
}

/* Builds on a weight note whose report is still where it was written; -1 if there is none. */
static int64_t weigh_by_note(Span tail, uint64_t tail_offset)
{
	const Span heading = span_of("report\t"), mark = span_of("note\tweight\t");
	const char *report = NULL;
	for (Span rest = tail; rest.size > 0;) {
		const Span line = span_cut(&rest, '\n');
		if (span_starts_with(line, heading))
			report = line.data;
		if (!report || !span_starts_with(line, mark))
			continue;
		Span words = span_after(line, mark.size);
		int64_t weight, offset;
		if (span_to_integer(span_cut(&words, ' '), &weight) && weight >= 0 &&
		    span_to_integer(words, &offset) &&
		    (uint64_t)offset + 1 == tail_offset + (uint64_t)(report - tail.data))
			return weigh(span_between(report, span_end(tail)), weight);
	}
	return -1;
}

static bool is_builtin(Span key)
{
	const Span group = span_cut(&key, '\t');
	return builtin_named(group, key) != NULL;
}

static void refuse_if_full(Span text, const char *path)
{
	Names keys = {0};
	size_t count = 0;
	for (Count line; next_count(&text, &line);) {
		const size_t known = keys.count;
		count += names_add(&keys, line.key) == known && !is_builtin(line.key);
	}
	names_free(&keys);
	if (count >= MOST_COUNTERS)
		fail_data("%s: more than %d counters; count by key with mr-reduce instead", path,
		          MOST_COUNTERS);
}

int64_t survey_file(const CounterFile *file, Span key, Tally *tally)
{
	const uint64_t size = counter_file_size(file);
	const uint64_t start = size > TAIL_SIZE ? size - TAIL_SIZE : 0;
	char bytes[TAIL_SIZE];
	const Span tail = {bytes, read_at(file->fd, bytes, sizeof bytes, start, file->path)};
	int64_t weight = has_counter(tail, key) ? weigh_by_note(tail, start) : -1;
	Buffer text = {0};
	if (weight < 0) {
		counter_file_read(file, 0, &text);
		if (!is_builtin(key) && !has_counter(buffer_span(&text), key))
			refuse_if_full(buffer_span(&text), file->path);
		weight = weigh(buffer_span(&text), 0);
		text.size = 0;
	}
	if (weight > 0) {
		buffer_format(&text, "%" PRId64 " %" PRIu64, weight, size);
		tally_note(tally, "weight", buffer_span(&text));
	}
	buffer_free(&text);
	return weight;
}
