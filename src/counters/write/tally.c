#include "counters/write/tally.h"

#include "base/escape.h"
#include "base/message.h"

#include <stdlib.h>

static void add_to_counter(Tally *tally, Span key, int64_t amount)
{
	const size_t known = tally->counters.count;
	tally->values = grow(tally->values, &tally->value_capacity, known + 1, sizeof(int64_t));
	if (known == MOST_COUNTERS && names_find(&tally->counters, key) == NO_NAME)
		fail_data("more than %d counters; count by key with mr-reduce instead",
		          MOST_COUNTERS);
	tally->values[known] = 0;
	int64_t *value = &tally->values[names_add(&tally->counters, key)];
	int64_t sum;
	if (__builtin_add_overflow(*value, amount, &sum)) {
		const Span group = span_cut(&key, '\t');
		fail_data("counter '%s,%s' overflows 64 bits", excerpt(group), excerpt(key));
	}
	*value = sum;
}

void tally_count(Tally *tally, Span group, Span name, int64_t amount)
{
	Buffer key = {0};
	add_escaped(&key, group, EXACT_ESCAPES);
	buffer_add_byte(&key, '\t');
	add_escaped(&key, name, EXACT_ESCAPES);
	lock_exit();
	add_to_counter(tally, buffer_span(&key), amount);
	unlock_exit();
	buffer_free(&key);
}

void tally_note(Tally *tally, const char *key, Span value)
{
	lock_exit();
	const size_t known = tally->note_keys.count;
	tally->notes = grow(tally->notes, &tally->note_capacity, known + 1, sizeof(Buffer));
	tally->notes[known] = (Buffer){0};
	Buffer *note = &tally->notes[names_add(&tally->note_keys, span_of(key))];
	note->size = 0;
	add_escaped(note, value, EXACT_ESCAPES);
	unlock_exit();
}

void tally_note_number(Tally *tally, const char *key, uint64_t value)
{
	Buffer digits = {0};
	buffer_add_count(&digits, value);
	tally_note(tally, key, buffer_span(&digits));
	buffer_free(&digits);
}

void tally_merge(Tally *into, const Tally *from)
{
	lock_exit();
	for (size_t i = 0; i < MEASURE_COUNT; i++)
		into->measures[i] += from->measures[i];
	for (size_t i = 0; i < from->counters.count; i++)
		add_to_counter(into, from->counters.names[i], from->values[i]);
	unlock_exit();
}

void tally_free(Tally *tally)
{
	for (size_t i = 0; i < tally->note_keys.count; i++)
		buffer_free(&tally->notes[i]);
	free(tally->notes);
	free(tally->values);
	names_free(&tally->note_keys);
	names_free(&tally->counters);
}
