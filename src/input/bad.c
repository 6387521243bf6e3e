#include "input/bad.h"

#include "base/escape.h"
#include "base/message.h"
#include "base/scan.h"
#include "input/hints.h"

#include <inttypes.h>
#include <stdlib.h>

bool bad_is_earliest(const BadRecords *bad, Span record)
{
	return bad->count == 0 || record.data < bad->earliest;
}

void bad_add(BadRecords *bad, BadRecord record)
{
	if (bad_is_earliest(bad, record.record)) {
		bad->earliest = record.record.data;
		bad->explanation.size = 0;
	}
	bad->items = grow(bad->items, &bad->capacity, bad->count + 1, sizeof record);
	bad->items[bad->count++] = record;
}

Buffer *bad_explanation(BadRecords *bad)
{
	const bool is_earliest = bad->items[bad->count - 1].record.data == bad->earliest;
	return is_earliest && bad->explanation.size == 0 ? &bad->explanation : NULL;
}

void bad_free(BadRecords *bad)
{
	free(bad->items);
	buffer_free(&bad->explanation);
}

/* Sorted input has another order. */
static bool is_first_line(Span record, const Block *block)
{
	return block->input && block_line_at(block, record.data) == 1 &&
	       !is_task_stdin(block->input);
}

/* Not if the line below has text in that field too. */
static bool may_be_header(const BadRecord *bad, const Block *block)
{
	Span rest = span_between(span_end(bad->record) + 1, span_end(block->text));
	Span line = span_cut(&rest, '\n');
	for (size_t field = 1; field < bad->field; field++)
		(void)span_cut(&line, '\t');
	return is_first_line(bad->record, block) && !is_word(span_cut(&line, '\t'));
}

static _Noreturn void fail_extra_field(const Dialect *dialect, const char *place, Span record)
{
	if (format_hint(dialect, record))
		fail_data("%s: more fields than the header has in '%s'; %s", place, excerpt(record),
		          format_hint(dialect, record));
	fail_data("%s: more fields than the header has in '%s'; a value with '%s' in it needs "
	          "quotes; to read it as it is, give --skip-lines 1 in place of -H",
	          place, excerpt(record), excerpt(dialect->separator));
}

static _Noreturn void stop(const BadRecord *bad, const Block *block)
{
	const char *place = block_place(block, bad->record.data);
	const Dialect *dialect = dialect_of(block->input);
	const bool is_first = is_first_line(bad->record, block);
	if (span_has(bad->value, '\r'))
		fail_data("%s: field %zu is not a number: '%s'; if lines end with CR, read the "
		          "file with mr-map lines",
		          place, bad->field, excerpt(bad->value));
	const Span reason = span_of(bad->reason);
	if (span_is(reason, MISSING_FIELD))
		fail_data("%s: missing field %zu in '%s'; %s", place, bad->field,
		          excerpt(bad->record), missing_field_hint(dialect, bad->record, is_first));
	if (span_is(reason, NOT_A_NUMBER))
		fail_data("%s: field %zu is not a number: '%s'; %s", place, bad->field,
		          excerpt(bad->value),
		          bad->value.size ? number_hint(bad->value, may_be_header(bad, block))
		                          : SKIP_HINT);
	if (span_is(reason, LONG_NUMBER))
		fail_data("%s: the number in field %zu is too long: '%s'; the limits are 1000 "
		          "digits and an exponent of 999",
		          place, bad->field, excerpt(bad->value));
	if (span_is(reason, BROKEN_QUOTING))
		fail_data("%s: broken quoting in '%s'; %s", place, excerpt(bad->record),
		          quoting_hint(dialect, bad->record));
	if (span_is(reason, EXTRA_FIELD))
		fail_extra_field(dialect, place, bad->record);
	if (span_is(reason, NO_MATCH))
		fail_data("%s: the line does not match: '%s'; " SKIP_HINT, place,
		          excerpt(bad->record));
	if (span_is(reason, UNKNOWN_FUNCTION))
		fail_data(
			"%s: the key of '%s' is not FUNCTION:ID; mr-reduce(1) lists the functions",
			place, excerpt(bad->record));
	fail_data("%s: %s: '%s'; " SKIP_HINT, place, bad->reason, excerpt(bad->record));
}

static _Noreturn void stop_explained(BadRecords *bad, const Block *block)
{
	const char *hint = unread_log_hint(dialect_of(block->input), bad->items[0].record);
	/* Cut at blanks, a log's fields move with the words of its request. */
	if (hint && strcmp(bad->items[0].reason, NOT_A_NUMBER) == 0)
		buffer_format(&bad->explanation, "; %s", hint);
	fail_data("%s: %s", block_place(block, bad->earliest), buffer_text(&bad->explanation));
}

/* The repeats that --each makes of a record have one place. */
static int by_place(const void *a, const void *b)
{
	const BadRecord *first = a, *second = b;
	if (first->record.data != second->record.data)
		return first->record.data > second->record.data ? 1 : -1;
	const int order = strcmp(first->reason, second->reason);
	return order ? order : (first->field > second->field) - (first->field < second->field);
}

/* As input/rejects.h takes it. */
static void add_reject(Buffer *to, const BadPolicy *policy, const char *file, uint64_t line,
                       const BadRecord *bad)
{
	add_escaped(to, span_of(policy->rejects_path), EXACT_ESCAPES);
	buffer_add_byte(to, '\t');
	add_escaped(to, span_of(file), EXACT_ESCAPES);
	if (policy->follows_a_stage && strcmp(file, "stdin") == 0)
		buffer_format(to, " of %s", tool_name);
	buffer_format(to, "\t%" PRIu64 "\t%s\t", line, bad->reason);
	add_escaped(to, bad->record, ESCAPE_LF);
	buffer_add_byte(to, '\n');
}

static void save(const BadRecords *bad, const Block *block, const BadPolicy *policy)
{
	Buffer lines = {0};
	const char *counted = block->text.data;
	uint64_t line = block_line_at(block, counted);
	for (const BadRecord *item = bad->items; item < bad->items + bad->count; item++) {
		line += count_byte(span_between(counted, item->record.data), '\n');
		counted = item->record.data;
		/* Or a long line would be saved for each of its elements that fails. */
		if (item == bad->items || by_place(item - 1, item) != 0)
			add_reject(&lines, policy, block->input->name, line, item);
		if (lines.size >= MIB || item == bad->items + bad->count - 1) {
			sink_write(policy->rejects, buffer_span(&lines));
			lines.size = 0;
		}
	}
	buffer_free(&lines);
}

void bad_settle(BadRecords *bad, const Block *block, const BadPolicy *policy, Tally *tally)
{
	if (bad->count == 0)
		return;
	qsort(bad->items, bad->count, sizeof *bad->items, by_place);
	if (!policy->skips && policy->turn)
		turn_wait(policy->turn, policy->ticket);
	if (!policy->skips && bad->explanation.size > 0)
		stop_explained(bad, block);
	if (!policy->skips)
		stop(&bad->items[0], block);
	if (policy->rejects_path)
		save(bad, block, policy);
	for (size_t first = 0, end = 1; first < bad->count; first = end++) {
		const char *reason = bad->items[first].reason;
		while (end < bad->count && bad->items[end].reason == reason)
			end++;
		tally_count(tally, span_of(BAD_GROUP), span_of(reason), (int64_t)(end - first));
	}
	tally->measures[BAD_RECORDS] += bad->count;
	bad->count = 0;
}
