#include "counters/read/format.h"

#include "base/utf8.h"
#include "base/width.h"

#include <inttypes.h>
#include <stdio.h>

/* Adds what follows a counter's name. */
typedef void AddValue(Buffer *to, const Total *total, TotalsFormat format);

/* The first listed total after `last`, which may be NULL; NULL at the end. */
static const Total *next_listed(const Totals *totals, const Total *last)
{
	for (const Total *total = last ? last + 1 : totals->items;
	     total < totals->items + totals->count; total++)
		if (total->is_listed)
			return total;
	return NULL;
}

static bool starts_group(const Total *total, const Total *last)
{
	return !last || !span_equal(total->group, last->group);
}

/* Scripts that read Hadoop's report expect these. */
static bool has_trailing_space(Span group)
{
	return span_is(group, JOB_GROUP) || span_is(group, INPUT_FORMAT_GROUP) ||
	       span_is(group, OUTPUT_FORMAT_GROUP);
}

static void format_report(Buffer *to, const Totals *totals, AddValue *add_value)
{
	for (const Total *last = NULL, *total; (total = next_listed(totals, last)); last = total) {
		if (starts_group(total, last)) {
			buffer_add_byte(to, '\t');
			add_visible(to, total->group);
			buffer_add_text(to, has_trailing_space(total->group) ? " \n" : "\n");
		}
		buffer_add_text(to, "\t\t");
		add_visible(to, total->name);
		buffer_add_byte(to, '=');
		add_value(to, total, FORMAT_REPORT);
		buffer_add_byte(to, '\n');
	}
}

static void format_tsv(Buffer *to, const Totals *totals, void (*add)(Buffer *, Span),
                       AddValue *add_value)
{
	Buffer field = {0};
	for (const Total *total = NULL; (total = next_listed(totals, total));) {
		const Span texts[] = {total->group, total->name};
		for (size_t i = 0; i < COUNT_OF(texts); i++) {
			field.size = 0;
			add_escaped(&field, texts[i], EXACT_ESCAPES);
			add(to, buffer_span(&field));
			buffer_add_byte(to, '\t');
		}
		add_value(to, total, FORMAT_TSV);
		buffer_add_byte(to, '\n');
	}
	buffer_free(&field);
}

/* A byte that is not UTF-8 is spelled out, as U+FFFD would make different names the same. */
static void add_json_string(Buffer *to, Span text)
{
	buffer_add_byte(to, '"');
	while (text.size > 0) {
		const char *start = text.data;
		const uint32_t code = utf8_take(&text);
		if (code == UTF8_INVALID)
			buffer_format(to, "\\\\x%02x", (unsigned char)*start);
		else if (code == '"' || code == '\\')
			buffer_format(to, "\\%c", *start);
		else if (code < ' ' || (code >= 0x7f && code < 0xa0))
			buffer_format(to, "\\u%04" PRIx32, code);
		else
			buffer_add(to, span_between(start, text.data));
	}
	buffer_add_byte(to, '"');
}

static void format_json(Buffer *to, const Totals *totals, AddValue *add_value)
{
	const Total *last = NULL;
	for (const Total *total; (total = next_listed(totals, last)); last = total) {
		if (starts_group(total, last)) {
			buffer_add_text(to, last ? "\n  },\n  " : "{\n  ");
			add_json_string(to, total->group);
			buffer_add_text(to, ": {\n    ");
		} else {
			buffer_add_text(to, ",\n    ");
		}
		add_json_string(to, total->name);
		buffer_add_text(to, ": ");
		add_value(to, total, FORMAT_JSON);
	}
	buffer_add_text(to, last ? "\n  }\n}\n" : "{}\n");
}

static void format_list(Buffer *to, const Totals *totals, TotalsFormat format, AddValue *add_value)
{
	if (format == FORMAT_REPORT)
		format_report(to, totals, add_value);
	else if (format == FORMAT_JSON)
		format_json(to, totals, add_value);
	else
		format_tsv(to, totals, format == FORMAT_TSV ? buffer_add : add_visible, add_value);
}

static void add_total(Buffer *to, const Total *total, TotalsFormat format)
{
	(void)format;
	buffer_format(to, "%" PRId64, total_value(total));
}

void format_totals(Buffer *to, const Totals *totals, TotalsFormat format)
{
	size_t count = 0;
	for (size_t i = 0; i < totals->count; i++)
		count += totals->items[i].is_listed;
	if (format == FORMAT_REPORT)
		buffer_format(to, "Counters: %zu\n", count);
	format_list(to, totals, format, add_total);
}

static void add_change(Buffer *to, const Total *total, TotalsFormat format)
{
	const int64_t old = total->before, new = total_value(total);
	/* With its sign, a change may take 65 bits. */
	const uint64_t size =
		new < old ? (uint64_t)old - (uint64_t) new : (uint64_t) new - (uint64_t)old;
	const char *sign = new < old ? "-" : format == FORMAT_REPORT ? "+" : "";
	if (format == FORMAT_JSON) {
		buffer_format(to,
		              "{\"old\": %" PRId64 ", \"new\": %" PRId64 ", \"change\": %s%" PRIu64
		              "}",
		              old, new, sign, size);
	} else if (format == FORMAT_TSV) {
		buffer_format(to, "%" PRId64 "\t%" PRId64 "\t%s%" PRIu64, old, new, sign, size);
	} else {
		buffer_format(to, "%" PRId64 " -> %" PRId64 " (%s%" PRIu64, old, new, sign, size);
		if (old > 0)
			buffer_format(to, ", %s", percentage(size, (uint64_t)old).text);
		buffer_add_byte(to, ')');
	}
}

void format_changes(Buffer *to, const Totals *changes, TotalsFormat format)
{
	format_list(to, changes, format, add_change);
}

NumberText grouped(uint64_t count)
{
	NumberText digits, number = {0};
	const int size = snprintf(digits.text, sizeof digits.text, "%" PRIu64, count);
	char *to = number.text;
	for (int i = 0; i < size; i++) {
		if (i > 0 && (size - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits.text[i];
	}
	return number;
}

NumberText rounded(double count)
{
	static const char *const units[] = {"", "k", "M", "G", "T", "P", "E"};
	size_t unit = 0;
	for (; count >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		count /= 1000;
	NumberText number;
	(void)snprintf(number.text, sizeof number.text, "%.*f%s", unit > 0 && count < 99.95, count,
	               units[unit]);
	return number;
}

NumberText column_count(uint64_t count)
{
	return count < UINT64_C(10000000000) ? grouped(count) : rounded((double)count);
}

NumberText duration(int64_t milliseconds)
{
	const int64_t tenths = milliseconds > 0 ? milliseconds / 100 : 0, seconds = tenths / 10;
	NumberText number;
	if (seconds < 60)
		(void)snprintf(number.text, sizeof number.text, "%d.%ds", (int)seconds,
		               (int)(tenths % 10));
	else if (seconds < 3600)
		(void)snprintf(number.text, sizeof number.text, "%d:%02d", (int)(seconds / 60),
		               (int)(seconds % 60));
	else
		(void)snprintf(number.text, sizeof number.text, "%" PRId64 ":%02d:%02d",
		               seconds / 3600, (int)(seconds / 60 % 60), (int)(seconds % 60));
	return number;
}

NumberText percentage(uint64_t part, uint64_t whole)
{
	const double share = whole ? 100 * (double)part / (double)whole : 0;
	if (part > 0 && share < 0.1)
		return (NumberText){"<0.1%"};
	if (part < whole && share > 99.9)
		return (NumberText){">99.9%"};
	NumberText number;
	const bool is_near_an_end = part > 0 && part < whole && (share < 9.95 || share >= 99);
	(void)snprintf(number.text, sizeof number.text, "%.*f%%", is_near_an_end, share);
	return number;
}

size_t add_fitted(Buffer *to, Span escaped, size_t width)
{
	static Buffer plain, visible;
	const Span dots = span_of("...");
	plain.size = visible.size = 0;
	add_unescaped(&plain, escaped);
	add_visible(&visible, buffer_span(&plain));
	size_t columns;
	const Span shown = clip_to_width(buffer_span(&visible), width, &columns);
	if (shown.size == visible.size || width < dots.size) {
		buffer_add(to, shown);
		return columns;
	}
	buffer_add(to, clip_to_width(shown, width - dots.size, &columns));
	buffer_add(to, dots);
	return columns + dots.size;
}
