#include "counters/read/ledger.h"

#include "base/ending.h"
#include "base/escape.h"
#include "base/message.h"
#include "sys/io.h"

#include <fcntl.h>
#include <stdlib.h>

enum { MOST_PROBLEMS_NAMED = 5 };

/* The word's place among `names`, or `count`. */
static unsigned place_of(Span word, const char *const names[], unsigned count)
{
	unsigned place = 0;
	while (place < count && !span_is(word, names[place]))
		place++;
	return place;
}

/* Reads what follows the first field of a report line. */
static bool parse_heading(Span fields, Entry *entry)
{
	entry->id = span_cut(&fields, '\t');
	entry->kind = (Kind)place_of(span_cut(&fields, '\t'), kind_names, KIND_COUNT);
	entry->state = (State)place_of(span_cut(&fields, '\t'), state_names, STATE_COUNT);
	const Span started = span_cut(&fields, '\t');
	const Span updated = span_cut(&fields, '\t');
	entry->name = span_cut(&fields, '\t');
	return entry->id.size > 0 && entry->kind != KIND_COUNT && entry->state != STATE_COUNT &&
	       span_to_integer(started, &entry->started) &&
	       span_to_integer(updated, &entry->updated);
}

static bool is_in_scope(const Ledger *ledger, Span id)
{
	if (!ledger->root)
		return true;
	const Span root = span_of(ledger->root);
	return id.size > root.size && id.data[root.size] == '/' && span_starts_with(id, root);
}

/* Of two files that know a writer, one may be an older copy of the other. */
static bool is_stale(const Entry *report, const Entry *known)
{
	return report->source != known->source &&
	       (report->updated < known->updated ||
	        (report->updated == known->updated && report->state == STATE_RUNNING));
}

static void enter(Ledger *ledger, const Entry *report)
{
	if (!is_in_scope(ledger, report->id))
		return;
	const size_t number = names_add(&ledger->ids, report->id);
	if (number == ledger->count)
		ledger->entries =
			grow(ledger->entries, &ledger->capacity, ++ledger->count, sizeof(Entry));
	else if (is_stale(report, &ledger->entries[number]))
		return;
	ledger->entries[number] = *report;
}

/*
 * A writer killed while rewriting its only report must not vanish, or what ran inside it would
 * count. Nothing of the body is trusted.
 */
static void enter_torn(Ledger *ledger, Entry *report)
{
	report->body.size = 0;
	if (report->state == STATE_RUNNING && names_find(&ledger->ids, report->id) == NO_NAME)
		enter(ledger, report);
}

static void index_reports(Ledger *ledger, Span rest, uint32_t source)
{
	const Span heading = span_of("report\t"), end = span_of("end\t");
	Entry report = {.source = source};
	bool is_open = false;
	while (rest.size > 0) {
		const Span line = span_cut(&rest, '\n');
		if (span_starts_with(line, heading)) {
			if (is_open)
				enter_torn(ledger, &report);
			is_open = parse_heading(span_after(line, heading.size), &report);
			report.body = rest;
		} else if (is_open && span_starts_with(line, end) &&
		           span_equal(span_after(line, end.size), report.id)) {
			report.body = span_between(report.body.data, line.data);
			enter(ledger, &report);
			is_open = false;
		}
	}
	if (is_open)
		enter_torn(ledger, &report);
}

void ledger_take(Ledger *ledger, const CounterFile *file, Buffer text)
{
	const uint32_t source = (uint32_t)ledger->source_count++;
	ledger->sources = reallocate(ledger->sources, ledger->source_count, sizeof(LedgerSource));
	ledger->sources[source] = (LedgerSource){file->path, text};
	index_reports(ledger, buffer_span(&text), source);
	/* The lock keeps a writer from ending well between the reading and this test. */
	for (size_t i = 0; i < ledger->count; i++) {
		Entry *entry = &ledger->entries[i];
		if (entry->source == source && entry->state == STATE_RUNNING &&
		    !is_alive(file, entry->id))
			entry->state = STATE_DIED;
	}
}

void ledger_read(Ledger *ledger, const CounterFile *file, uint64_t offset)
{
	/* Our own reports are written from another thread, with the same lock and file position. */
	const bool is_ours = counter_file() && counter_file()->fd == file->fd;
	Buffer text = {0};
	if (is_ours)
		lock_exit();
	counter_file_lock(file, F_RDLCK);
	counter_file_read(file, offset, &text);
	ledger_take(ledger, file, text);
	counter_file_lock(file, F_UNLCK);
	if (is_ours)
		unlock_exit();
}

void ledger_read_path(Ledger *ledger, const char *path)
{
	const CounterFile file = counter_file_open(path);
	ledger_read(ledger, &file, 0);
	if (strcmp(path, "-") != 0)
		close_file(file.fd, path);
}

void ledger_free(Ledger *ledger)
{
	for (size_t i = 0; i < ledger->source_count; i++)
		buffer_free(&ledger->sources[i].text);
	free(ledger->sources);
	free(ledger->entries);
	names_free(&ledger->ids);
	*ledger = (Ledger){0};
}

bool next_count(Span *rest, Count *count)
{
	const Span mark = span_of("count\t");
	while (rest->size > 0) {
		const Span line = span_cut(rest, '\n');
		if (!span_starts_with(line, mark))
			continue;
		Span fields = span_after(line, mark.size);
		const Span group = span_cut(&fields, '\t');
		const Span name = span_cut(&fields, '\t');
		int64_t value;
		const bool is_sound = span_to_integer(span_cut(&fields, '\t'), &value);
		*count = (Count){line, span_between(group.data, span_end(name)),
		                 is_sound ? value : 0, !is_sound};
		return true;
	}
	return false;
}

Span entry_note(const Entry *entry, const char *key)
{
	const Span mark = span_of("note\t"), wanted = span_of(key);
	for (Span rest = entry->body; rest.size > 0;) {
		Span line = span_cut(&rest, '\n');
		if (!span_starts_with(line, mark))
			continue;
		line = span_after(line, mark.size);
		if (span_equal(span_cut(&line, '\t'), wanted))
			return span_cut(&line, '\t');
	}
	return (Span){NULL, 0};
}

int64_t entry_number(const Entry *entry, const char *key)
{
	int64_t value;
	return span_to_integer(entry_note(entry, key), &value) ? value : 0;
}

static void warn_of(const Entry *entry)
{
	const Span task = entry_note(entry, "task");
	Buffer name = {0};
	add_unescaped(&name, task.size > 0 ? task : entry->name);
	warn("%s '%s' %s; its counts are left out",
	     task.size > 0 ? "task" : kind_names[entry->kind], excerpt(buffer_span(&name)),
	     entry->state == STATE_RUNNING ? "is still running" : state_names[entry->state]);
	buffer_free(&name);
}

size_t warn_of_problems(const Ledger *ledger)
{
	size_t count = 0;
	for (size_t i = 0; i < ledger->count; i++)
		if (is_problem(&ledger->entries[i]) && count++ < MOST_PROBLEMS_NAMED)
			warn_of(&ledger->entries[i]);
	if (count > MOST_PROBLEMS_NAMED)
		warn("and %zu more failed, died or still run", count - MOST_PROBLEMS_NAMED);
	return count;
}
