/* Finding a total by the name that a user gives it. */
#include "base/message.h"
#include "counters/read/totals.h"

enum { MOST_NAMES_LISTED = 6, LONGEST_COMPARED = 80 };

typedef bool NameTest(const Total *total, Span counter);

static bool has_name(const Total *total, Span name)
{
	return span_equal(total->name, name) ||
	       (total->builtin && span_is(name, total->builtin->constant));
}

/* Removes "GROUP," if it is there. The report prints some built-in groups with a space after. */
static bool take_group(const Total *total, Span *counter)
{
	if (!span_starts_with(*counter, total->group))
		return false;
	*counter = span_after(*counter, total->group.size);
	const Span comma =
		span_of(total->builtin && span_starts_with(*counter, span_of(" ")) ? " ," : ",");
	if (!span_starts_with(*counter, comma))
		return false;
	*counter = span_after(*counter, comma.size);
	return true;
}

static bool has_full_name(const Total *total, Span counter)
{
	return take_group(total, &counter) && counter.size > 0 && has_name(total, counter);
}

static bool is_in_group(const Total *total, Span counter)
{
	return take_group(total, &counter) && counter.size == 0;
}

/* How many bytes of `part` must change for it to occur in `text`, whatever their case. */
static size_t edits_to_find(Span part, Span text)
{
	size_t edits[LONGEST_COMPARED + 1];
	const size_t size = min_size(part.size, LONGEST_COMPARED);
	for (size_t i = 0; i <= size; i++)
		edits[i] = i;
	size_t fewest = size;
	for (size_t at = 0; at < text.size; at++) {
		size_t diagonal = 0;
		for (size_t i = 1; i <= size; i++) {
			const bool same = span_equal_folded((Span){part.data + i - 1, 1},
			                                    (Span){text.data + at, 1});
			const size_t changed = diagonal + !same;
			diagonal = edits[i];
			edits[i] = min_size(changed, min_size(edits[i], edits[i - 1]) + 1);
		}
		fewest = min_size(fewest, edits[size]);
	}
	return fewest;
}

static bool is_near(const Total *total, Span counter)
{
	const size_t allowed = min_size(counter.size / 3, 2);
	Buffer names = {0};
	buffer_add(&names, total->group);
	buffer_add_byte(&names, ',');
	buffer_add(&names, total->name);
	buffer_format(&names, "\n%s", total->builtin ? total->builtin->constant : "");
	const bool near = edits_to_find(counter, buffer_span(&names)) <= allowed;
	buffer_free(&names);
	span_cut(&counter, ',');
	return near || span_equal_folded(counter, total->name);
}

/* Valid until the next call. */
static const char *list_names(const Totals *totals, NameTest *test, Span counter)
{
	static Buffer list;
	size_t count = 0;
	list.size = 0;
	for (const Total *total = totals->items; total < totals->items + totals->count; total++)
		if (test(total, counter) && count++ < MOST_NAMES_LISTED)
			buffer_format(&list, "%s'%s,%s'", count > 1 ? ", " : "",
			              excerpt(total->group), excerpt(total->name));
	if (count > MOST_NAMES_LISTED)
		buffer_format(&list, " and %zu more", count - MOST_NAMES_LISTED);
	return buffer_text(&list);
}

/* Returns how many totals pass the test. */
static size_t add_up(const Totals *totals, NameTest *test, Span counter, Sum *sum)
{
	size_t count = 0;
	for (const Total *total = totals->items; total < totals->items + totals->count; total++) {
		if (test(total, counter)) {
			sum_add(sum, total->sum.low);
			sum->wraps += total->sum.wraps;
			count++;
		}
	}
	return count;
}

bool totals_find(const Totals *totals, const char *counter, int64_t *value)
{
	static NameTest *const tests[] = {has_full_name, is_in_group, has_name};
	for (size_t i = 0; i < COUNT_OF(tests); i++) {
		Sum sum = {0};
		const size_t count = add_up(totals, tests[i], span_of(counter), &sum);
		if (count == 0)
			continue;
		if (count > 1 && tests[i] != is_in_group)
			fail_data("'%s' is ambiguous; choose from %s", counter,
			          list_names(totals, tests[i], span_of(counter)));
		if (sum.wraps)
			fail_data("counter '%s' overflows 64 bits", counter);
		*value = sum.low;
		return true;
	}
	return false;
}

int64_t totals_get(const Totals *totals, const char *counter)
{
	int64_t value;
	if (totals_find(totals, counter, &value))
		return value;
	const char *near = list_names(totals, is_near, span_of(counter));
	if (*near)
		fail_data("no counter '%s'; near names: %s", counter, near);
	fail_data("no counter '%s'; mr-counters show lists them", counter);
}
