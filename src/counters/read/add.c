#include "counters/read/add.h"

#include "base/message.h"
#include "counters/read/totals.h"
#include "sys/io.h"

#include <fcntl.h>
#include <inttypes.h>

enum { TAIL_SIZE = 16 * KIB };

/* A weight is a sum of magnitudes that stops at INT64_MAX. Below that, no total can overflow. */
static int64_t add_weight(int64_t weight, int64_t value)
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
	const char *report = NULL;
	for (Span rest = tail; rest.size > 0;) {
		Span words = span_cut(&rest, '\n');
		if (span_starts_with(words, span_of("report\t")))
			report = words.data;
		int64_t weight, offset;
		if (report && span_skip(&words, "note\tweight\t") &&
		    span_to_integer(span_cut(&words, ' '), &weight) && weight >= 0 &&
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

/*
 * Reads only the file's tail where that is enough, and notes the weight for the next addition.
 * Fails if `key`, as in a Tally, would be a counter too many.
 */
static int64_t weigh_file(const CounterFile *file, Span key, Tally *tally)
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

static Sum current_sum(const CounterFile *file, const Addition *addition)
{
	Buffer text = {0};
	counter_file_read(file, 0, &text);
	/* Inside an attempt nothing counts yet, so the attempt's own total is the one to guard. */
	Reports reports = {.root = environment("MR_ATTEMPT")};
	reports_take(&reports, file, text);
	reports_resolve(&reports);
	Totals totals = totals_of(&reports);
	Sum sum = {0};
	for (const Total *total = totals.items; total < totals.items + totals.count; total++)
		if (span_equal(total->group, addition->group) &&
		    span_equal(total->name, addition->name))
			sum = total->sum;
	totals_free(&totals);
	reports_free(&reports);
	return sum;
}

static void refuse_overflow(const CounterFile *file, const Addition *addition)
{
	Sum sum = current_sum(file, addition);
	sum_add(&sum, addition->amount);
	/* An addition that brings an overflowed total back towards the range is welcome. */
	if (addition->amount < 0 ? sum.wraps < 0 : sum.wraps > 0)
		fail_data("counter '%s,%s' overflows 64 bits if %" PRId64
		          " is added; it is unchanged",
		          excerpt(addition->group), excerpt(addition->name), addition->amount);
}

/* Leaves the file locked; writing the report unlocks it. So no other addition comes between. */
static void admit(const CounterFile *file, const Addition *addition, Tally *tally)
{
	counter_file_lock(file, F_WRLCK);
	const int64_t weight = weigh_file(file, tally->counters.names[0], tally);
	if (addition->amount != 0 && add_weight(weight, addition->amount) == INT64_MAX)
		refuse_overflow(file, addition);
}

void add_to_counter(const char *counters_path, Addition addition)
{
	Tally tally = {0};
	Report report = {.kind = KIND_ADD, .name = "mr-counters add", .tally = &tally};
	choose_counter_route(counters_path);
	tally_count(&tally, addition.group, addition.name, addition.amount);
	report_open(&report);
	lock_exit();
	if (counter_file() && counter_file()->is_regular)
		admit(counter_file(), &addition, &tally);
	report_close(&report, STATE_OK);
	unlock_exit();
	tally_free(&tally);
}
