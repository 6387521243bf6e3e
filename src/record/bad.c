#include "record/bad.h"

#include "base/message.h"
#include "base/scan.h"
#include "record/rejects.h"

#include <stdlib.h>

#define SKIP_CURE "--skip-bad or --rejects FILE passes over such records"

BadPolicy bad_policy;

void bad_add(BadRecords *bad, BadRecord record)
{
	bad->items = grow(bad->items, &bad->capacity, bad->count + 1, sizeof record);
	bad->items[bad->count++] = record;
}

const char *separator_cure(Span line)
{
	static const struct {
		char separator;
		const char *cure;
	} guesses[] = {
		{'\t', "the line has tabs: read it without --csv or -t"},
		{';', "the line has semicolons: read it with mr-map --csv -t ';'"},
		{',', "the line has commas: read it with mr-map --csv"},
		{'|', "the line has bars: read it with mr-map -t '|'"},
	};
	if (span_is(line, "sep=;"))
		return "it names the separator: use mr-map --csv -t ';' --skip-lines 1";
	if (span_is(line, "sep=,"))
		return "it names the separator: use mr-map --csv --skip-lines 1";
	char used = '\t';
	if (dialect.separator.size > 0)
		used = dialect.separator.data[0];
	const char *cure = NULL;
	size_t most = count_byte(line, used);
	for (size_t i = 0; i < COUNT_OF(guesses); i++) {
		/* Semicolons come with decimal commas, so they win unless commas are twice as many.
		 */
		const size_t count = count_byte(line, guesses[i].separator) *
		                     (guesses[i].separator == ';' ? 2 : 1);
		if (guesses[i].separator != used && count > most) {
			most = count;
			cure = guesses[i].cure;
		}
	}
	return cure;
}

const char *quoting_cure(Span record)
{
	const char *cure = separator_cure(record);
	return cure ? cure : "a quoted field ends with a quote, and doubles those inside it";
}

/* As in a web log, where a browser's name has "; " and ", " among many spaces. */
static bool is_prose(Span line)
{
	size_t marks = 0;
	for (size_t i = 0; i < line.size; i++) {
		if (!span_has(span_of(",;|\t"), line.data[i]))
			continue;
		if (!span_starts_with(span_after(line, i + 1), span_of(" ")))
			return false;
		marks++;
	}
	return count_byte(line, ' ') > 2 * marks;
}

static const char *missing_field_cure(Span line, bool is_first)
{
	if (!dialect.is_csv && count_byte(line, '"') % 2 == 1)
		return "the line has an open quote: if a quoted field spans lines, read it with "
		       "mr-map --csv -t SEP";
	if (separator_cure(line) && !is_prose(line))
		return separator_cure(line);
	if (dialect.separator.size == 0 && !dialect.splits_at_blanks && !span_has(line, '\t') &&
	    span_has(span_trim(line), ' '))
		return is_first ? "the line has spaces: read it with mr-map -w, or pass over a "
		                  "title with mr-map --skip-lines 1"
		                : "the line has spaces: read it with mr-map -w; " SKIP_CURE;
	return is_first ? "if it is a title, use mr-map --skip-lines 1; " SKIP_CURE : SKIP_CURE;
}

static const char *number_cure(Span value, bool is_first)
{
	static const char *const blanks[] = {"NA", "N/A", "#N/A", "NaN",  "null",    "none",
	                                     "-",  "\\N", "inf",  "-inf", "Infinity"};
	for (size_t i = 0; i < COUNT_OF(blanks); i++)
		if (span_equal_folded(span_trim(value), span_of(blanks[i])) ||
		    (value.data[0] == '#' && value.data[value.size - 1] == '!'))
			return "if it stands for no value, name it with --missing";
	size_t digits = 0, marks = 0;
	for (size_t i = 0; i < value.size; i++) {
		digits += is_digit(value.data[i]);
		marks += span_has(span_of(",.' +-\xc2\xa0\xe2\x80\xaf"), value.data[i]);
	}
	if (digits > 1 && digits + marks == value.size && !span_has(span_after(value, 1), '-'))
		return "for a decimal comma or thousands marks, use mr-map --numbers 1.234,5 or "
		       "--numbers 1,234.5";
	if (value.data[0] == '"')
		return "for quoted fields, use mr-map --csv, with -t if need be";
	if (digits > 0 && (!is_first || digits >= value.size / 2))
		return "for a currency or unit, show it to mr-map, as in --numbers "
		       "'$1,234.5'; " SKIP_CURE;
	return is_first ? "if this line is a header, read the file with mr-map -H" : SKIP_CURE;
}

static _Noreturn void stop(const BadRecord *bad, const Block *block)
{
	const char *place = block_place(block, bad->record.data);
	const bool is_first = block_line_at(block, bad->record.data) == 1;
	if (span_has(bad->value, '\r'))
		fail_data("%s: field %zu is not a number: '%s'; if lines end with CR, read the "
		          "file with mr-map lines",
		          place, bad->field, excerpt(bad->value));
	switch (bad->reason) {
	case MISSING_FIELD:
		fail_data("%s: missing field %zu in '%s'; %s", place, bad->field,
		          excerpt(bad->record), missing_field_cure(bad->record, is_first));
	case NOT_A_NUMBER:
		fail_data("%s: field %zu is not a number: '%s'; %s", place, bad->field,
		          excerpt(bad->value),
		          bad->value.size ? number_cure(bad->value, is_first) : SKIP_CURE);
	case LONG_NUMBER:
		fail_data("%s: the number in field %zu is too long: '%s'; the limits are 1000 "
		          "digits and an exponent of 999",
		          place, bad->field, excerpt(bad->value));
	case BROKEN_QUOTING:
		fail_data("%s: broken quoting in '%s'; %s", place, excerpt(bad->record),
		          quoting_cure(bad->record));
	case EXTRA_FIELD:
		fail_data("%s: more fields than the header has in '%s'; a value with '%s' in it "
		          "needs quotes; to read it as it is, give --skip-lines 1 in place of -H",
		          place, excerpt(bad->record), dialect.separator.data);
	case NO_MATCH:
		fail_data("%s: the line does not match: '%s'; " SKIP_CURE, place,
		          excerpt(bad->record));
	default:
		fail_data(
			"%s: the key of '%s' is not FUNCTION:ID; mr-reduce(1) lists the functions",
			place, excerpt(bad->record));
	}
}

static int by_place(const void *a, const void *b)
{
	const char *first = ((const BadRecord *)a)->record.data;
	const char *second = ((const BadRecord *)b)->record.data;
	return (first > second) - (first < second);
}

void bad_sort(BadRecords *bad)
{
	if (bad->count > 1)
		qsort(bad->items, bad->count, sizeof *bad->items, by_place);
}

static void save(const BadRecords *bad, const Block *block, Sink *rejects)
{
	Buffer lines = {0};
	const char *counted = block->text.data;
	uint64_t line = block_line_at(block, counted);
	for (const BadRecord *item = bad->items; item < bad->items + bad->count; item++) {
		line += count_byte(span_between(counted, item->record.data), '\n');
		counted = item->record.data;
		add_reject(&lines, block->input->name, line, reason_names[item->reason],
		           item->record);
		if (lines.size >= MIB || item == bad->items + bad->count - 1) {
			sink_write(rejects, buffer_span(&lines));
			lines.size = 0;
		}
	}
	buffer_free(&lines);
}

void bad_settle(BadRecords *bad, const Block *block, Tally *tally, Sink *rejects)
{
	if (bad->count == 0)
		return;
	bad_sort(bad);
	if (!bad_policy.skips)
		stop(&bad->items[0], block);
	if (bad_policy.rejects_path)
		save(bad, block, rejects);
	int64_t counts[REASON_COUNT] = {0};
	for (size_t i = 0; i < bad->count; i++)
		counts[bad->items[i].reason]++;
	for (size_t reason = 0; reason < REASON_COUNT; reason++)
		if (counts[reason])
			tally_count(tally, span_of(BAD_GROUP), span_of(reason_names[reason]),
			            counts[reason]);
	tally->measures[BAD_RECORDS] += bad->count;
	bad->count = 0;
}
