/* logfmt: key=value pairs with blanks between them. A value in quotes has JSON's escapes. */
#include "input/format.h"

#include "base/message.h"
#include "counters/write/builtin.h"
#include "input/hints.h"
#include "input/json_syntax.h"

#include <stdlib.h>

enum { MOST_LISTED = 1000, SIZE_BITS = 64 };

typedef struct {
	Span key;
	Span value;   /* without its quotes */
	bool is_rich; /* it has an escape or a control byte */
} Pair;

typedef struct {
	const char *at; /* at the end: the LF, or the fault */
	const char *fault;
} Cursor;

static bool is_gap(char byte)
{
	return is_blank(byte) || byte == '\r';
}

static bool ends_word(char byte)
{
	return is_gap(byte) || byte == '\n';
}

static bool refuse(Cursor *cursor, const char *at, const char *fault)
{
	*cursor = (Cursor){at, fault};
	return false;
}

ALWAYS_INLINE bool take_quoted(Cursor *cursor, const char *quote, Pair *pair)
{
	const Stops stops = {'"', '\\', ' ', false};
	const char *at = seek(quote + 1, stops);
	for (; UNLIKELY(*at != '"'); at = seek(at + 1, stops)) {
		if (*at == '\n')
			return refuse(cursor, quote, "a quote is not closed");
		pair->is_rich = true;
		at += *at == '\\' && at[1] != '\n';
	}
	pair->value = span_between(quote + 1, at);
	cursor->at = at + 1;
	return ends_word(at[1]) || refuse(cursor, at, "text follows a closing quote");
}

ALWAYS_INLINE void take_bare(Cursor *cursor, const char *start, Pair *pair)
{
	const Stops stops = {' ', ' ', ' ', false};
	const char *at = seek(start, stops);
	while (UNLIKELY(!ends_word(*at)))
		at = seek(at + 1, stops);
	pair->value = span_between(start, at);
	cursor->at = at;
}

ALWAYS_INLINE bool next_pair(Cursor *cursor, Pair *pair)
{
	static const char truth[sizeof "true" + PADDING] = "true";
	while (is_gap(*cursor->at))
		cursor->at++;
	const char *const start = cursor->at;
	if (*start == '\n')
		return false;
	const char *end = seek(start, (Stops){'=', '"', ' ' + 1, false});
	*pair = (Pair){span_between(start, end), span_of(truth), false};
	cursor->at = end;
	if (UNLIKELY(*end != '=' || end == start))
		return ends_word(*end) || refuse(cursor, start, "expected a key");
	if (end[1] == '"')
		return take_quoted(cursor, end + 1, pair);
	take_bare(cursor, end + 1, pair);
	return true;
}

typedef struct {
	uint64_t sizes; /* a bit for the size of each wanted key */
	size_t count;
	size_t columns[];
} Wanted;

static void *start(const Rows *rows, const Dialect *dialect)
{
	(void)dialect;
	Wanted *wanted = allocate(1, sizeof *wanted + rows->column_count * sizeof(size_t));
	for (size_t i = 0; i < rows->column_count; i++) {
		const Selector *selector = &rows->columns[i].selector;
		if (selector->kind != SELECT_NAMED)
			continue;
		wanted->sizes |= UINT64_C(1) << selector->text.size % SIZE_BITS;
		wanted->columns[wanted->count++] = i;
	}
	return wanted;
}

static void keep_pair(const Wanted *wanted, const Pair *pair, Rows *rows, Arena *arena)
{
	for (size_t i = 0; i < wanted->count; i++) {
		Cells *column = &rows->columns[wanted->columns[i]];
		const Span name = column->selector.text;
		if (name.data[0] != pair->key.data[0] || !span_equal(name, pair->key))
			continue;
		column->cells[rows->count] =
			pair->is_rich ? json_unescaped(pair->value, arena) : pair->value;
	}
}

/* Fills the next row's cells. Returns the line's LF, or NULL if it is blank or bad. */
static const char *read_line(const Wanted *wanted, const char *line, Rows *rows, Arena *arena)
{
	Cursor cursor = {line, NULL};
	Pair pair = {0};
	for (size_t i = 0; i < wanted->count; i++)
		rows->columns[wanted->columns[i]].cells[rows->count] = absent_cell();
	while (next_pair(&cursor, &pair))
		if (wanted->sizes >> pair.key.size % SIZE_BITS & 1)
			keep_pair(wanted, &pair, rows, arena);
	return pair.key.data && !cursor.fault ? cursor.at : NULL;
}

static size_t pick(void *wanted, Span records, Rows *rows, Arena *arena)
{
	const char *line = records.data, *end = NULL;
	rows->is_plain = false;
	while (line < span_end(records) && rows->count < BATCH_ROWS &&
	       (end = read_line(wanted, line, rows, arena))) {
		rows->records[rows->count++] = span_between(line, end);
		line = end + 1;
	}
	return (size_t)(line - records.data);
}

static const char *split(Fields *fields, Span record)
{
	(void)fields;
	return span_trim(record).size > 0 ? BROKEN_LOGFMT : NULL;
}

static void explain(Buffer *to, Span record, const Dialect *dialect)
{
	const char *hint = is_json(record) ? JSON_HINT : unread_log_hint(dialect, record);
	Cursor cursor = {record.data, "expected a key"};
	for (Pair pair; next_pair(&cursor, &pair);)
		continue;
	buffer_format(to, "broken logfmt: %s at '%s'; %s", cursor.fault,
	              excerpt(span_between(cursor.at, span_end(record))), hint ? hint : SKIP_HINT);
}

static void list_names(Names *names, Span record)
{
	Cursor cursor = {record.data, NULL};
	Pair pair;
	for (size_t count = 0; count < MOST_LISTED && next_pair(&cursor, &pair); count++)
		names_add(names, pair.key);
}

const Format logfmt_format = {
	.split = split,
	.picker = &(const Picker){"--logfmt", start, pick, free, explain, .list_names = list_names},
};
