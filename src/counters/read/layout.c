#include "counters/read/layout.h"

#include "base/escape.h"
#include "base/utf8.h"

#include <inttypes.h>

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

void layout_report(Buffer *to, const Totals *totals)
{
	size_t count = 0;
	for (size_t i = 0; i < totals->count; i++)
		count += totals->items[i].is_listed;
	buffer_format(to, "Counters: %zu\n", count);
	for (const Total *last = NULL, *total; (total = next_listed(totals, last)); last = total) {
		if (starts_group(total, last)) {
			buffer_add_byte(to, '\t');
			add_visible(to, total->group);
			buffer_add_text(to, has_trailing_space(total->group) ? " \n" : "\n");
		}
		buffer_add_text(to, "\t\t");
		add_visible(to, total->name);
		buffer_format(to, "=%" PRId64 "\n", total_value(total));
	}
}

static void add_rows(Buffer *to, const Totals *totals, void (*add)(Buffer *, Span))
{
	Buffer field = {0};
	for (const Total *total = NULL; (total = next_listed(totals, total));) {
		const Span texts[] = {total->group, total->name};
		const int64_t value = total_value(total);
		for (size_t i = 0; i < COUNT_OF(texts); i++) {
			field.size = 0;
			add_escaped(&field, texts[i], EXACT_ESCAPES);
			add(to, buffer_span(&field));
			buffer_add_byte(to, '\t');
		}
		buffer_format(to, "%" PRId64 "\n", value);
	}
	buffer_free(&field);
}

void layout_tsv(Buffer *to, const Totals *totals)
{
	add_rows(to, totals, buffer_add);
}

void layout_visible_tsv(Buffer *to, const Totals *totals)
{
	add_rows(to, totals, add_visible);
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

void layout_json(Buffer *to, const Totals *totals)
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
		buffer_format(to, ": %" PRId64, total_value(total));
	}
	buffer_add_text(to, last ? "\n  }\n}\n" : "{}\n");
}
