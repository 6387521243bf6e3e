#include "input/csv.h"

#include "base/scan.h"
#include "base/utf8.h"
#include "counters/write/builtin.h"
#include "input/format.h"

/*
 * Quoting is regular where every quote opens a field, closes one, or is doubled inside one. There
 * the count of quotes so far tells what is quoted, and 64 bytes can be read at once.
 */
typedef struct {
	uint64_t quoted; /* all ones if the last byte was */
	/* What the last byte was, in bit 0. */
	uint64_t was_boundary;
	uint64_t was_closing;
	uint64_t was_closing_cr;
} QuoteScan;

typedef struct {
	uint64_t irregular; /* the other masks hold only below its lowest bit */
	uint64_t record_ends;
	uint64_t separators;
} QuoteMasks;

/* For the start of a record. */
static inline QuoteScan quote_scan_start(void)
{
	return (QuoteScan){.was_boundary = 1};
}

/* The bytes that follow those of `mask`; `carry` links one chunk to the next. */
static inline uint64_t bytes_after(uint64_t mask, uint64_t *carry)
{
	const uint64_t after = mask << 1 | *carry;
	*carry = mask >> (SCAN_WIDTH - 1);
	return after;
}

/* Reads the next chunk. Only `irregular` and `record_ends` are cut to the `left` bytes. */
ALWAYS_INLINE QuoteMasks quote_scan(QuoteScan *scan, const char *chunk, size_t left, char separator)
{
	const uint64_t quotes = byte_mask(chunk, '"'), line_ends = byte_mask(chunk, '\n');
	const uint64_t separators = byte_mask(chunk, separator),
		       boundaries = separators | line_ends;
	const uint64_t quoted = running_parity(quotes) ^ scan->quoted;
	scan->quoted = 0 - (quoted >> (SCAN_WIDTH - 1));
	const uint64_t after_closing = bytes_after(quotes & ~quoted, &scan->was_closing);
	const uint64_t starts = bytes_after(boundaries, &scan->was_boundary);
	const uint64_t unusual = after_closing & ~(boundaries | quotes);
	const uint64_t crs = unusual ? unusual & byte_mask(chunk, '\r') : 0;
	const uint64_t irregular = (quotes & quoted & ~(starts | after_closing)) |
	                           (unusual & ~crs) |
	                           (bytes_after(crs, &scan->was_closing_cr) & ~line_ends);
	return (QuoteMasks){mask_within(irregular, left), mask_within(line_ends & ~quoted, left),
	                    separators & ~quoted};
}

/* The quote that closes the one at `opening`; NULL if there is none. A byte follows `end`. */
static const char *closing_quote(const char *opening, const char *end)
{
	for (const char *quote = opening + 1; (quote = memchr(quote, '"', (size_t)(end - quote)));
	     quote += 2)
		if (quote[1] != '"')
			return quote;
	return NULL;
}

static bool closes_field(const char *closing, char separator)
{
	const char *next = closing + 1;
	if (*next == separator)
		return true;
	while (*next == '\r')
		next++;
	return *next == '\n';
}

static bool is_padding(char byte, char separator)
{
	return is_blank(byte) && byte != separator;
}

static QuoteHabit habit_of_broken_field(Span field, const char *closing, char separator)
{
	if (span_find(closing ? span_between(field.data, closing + 1) : field, span_of("\\\"")))
		return QUOTES_ESCAPED;
	while (closing && is_padding(closing[1], separator))
		closing++;
	return closing && closes_field(closing, separator) ? QUOTES_PADDED : QUOTES_USUAL;
}

QuoteHabit quote_habit(Span record, char separator)
{
	const char *const end = span_end(record);
	/* That alone is no sign, as a Windows path may end with one. */
	bool closed_after_backslash = false;
	for (const char *at = record.data; (at = memchr(at, '"', (size_t)(end - at))); at++) {
		const char *start = at;
		while (start > record.data && is_padding(start[-1], separator))
			start--;
		const bool starts_field = start == record.data || start[-1] == separator;
		if (starts_field && start == at) {
			const char *closing = closing_quote(at, end);
			if (!closing || !closes_field(closing, separator))
				return habit_of_broken_field(span_between(at, end), closing,
				                             separator);
			closed_after_backslash |= closing[-1] == '\\';
			at = closing;
		} else if (closed_after_backslash || at[-1] == '\\') {
			return QUOTES_ESCAPED;
		} else if (starts_field) {
			return QUOTES_PADDED;
		}
	}
	return QUOTES_USUAL;
}

/* The size of the first record; 0 if that depends on lines to come. */
static size_t any_record_size(const Dialect *dialect, Span lines, bool is_final)
{
	const char separator = separator_byte(dialect);
	const char *at = dialect->line_boms == BOM_IS_DROPPED ? past_boms(lines.data) : lines.data;
	for (;; at++) {
		if (*at == '"') {
			const char *closing = closing_quote(at, span_end(lines));
			if (!closing && !is_final)
				return 0;
			if (!closing || !closes_field(closing, separator))
				break;
			at = closing;
		}
		while (*at != separator && *at != '\n')
			at++;
		if (*at == '\n')
			break;
	}
	while (*at != '\n')
		at++;
	return (size_t)(at + 1 - lines.data);
}

/* As records_size, but it stops before a record whose quoting is not regular. */
static size_t regular_records_size(Span lines, size_t target, char separator)
{
	QuoteScan scan = quote_scan_start();
	size_t size = 0;
	for (size_t base = 0; base < lines.size; base += SCAN_WIDTH) {
		const QuoteMasks masks =
			quote_scan(&scan, lines.data + base, lines.size - base, separator);
		uint64_t ends = masks.record_ends;
		if (UNLIKELY(masks.irregular))
			ends = mask_within(ends, lowest_bit(masks.irregular));
		if (UNLIKELY(base + SCAN_WIDTH >= target))
			for (uint64_t rest = ends; rest; rest &= rest - 1)
				if (base + lowest_bit(rest) + 1 >= target)
					return base + lowest_bit(rest) + 1;
		size = ends ? base + SCAN_WIDTH - (size_t)__builtin_clzll(ends) : size;
		if (masks.irregular)
			break;
	}
	return size;
}

static size_t records_size(const Dialect *dialect, Span lines, size_t target, bool is_final)
{
	const char separator = separator_byte(dialect);
	const size_t goal = min_size(max_size(target, 1), lines.size);
	size_t size = 0;
	for (size_t step = 1; step > 0 && size < goal; size += step) {
		size += regular_records_size(span_after(lines, size), goal - size, separator);
		step = size < goal ? any_record_size(dialect, span_after(lines, size), is_final)
		                   : 0;
	}
	return size;
}

/* Returns the text of a quoted field, given what lies between its quotes. */
static Span undoubled(Span inside, Arena *arena)
{
	if (!span_has(inside, '"'))
		return inside;
	char *const start = arena_take(arena, inside.size), *to = start;
	for (size_t i = 0; i < inside.size; i += inside.data[i] == '"' ? 2 : 1)
		*to++ = inside.data[i];
	return span_between(start, to);
}

static const char *split(Fields *fields, Span record)
{
	const char separator = separator_byte(fields->dialect);
	const char *const end = span_end(record);
	for (const char *at = record.data; at <= end; at++) {
		const char *start = at;
		if (*at == '"') {
			at = closing_quote(start, end);
			if (!at || !closes_field(at, separator))
				return BROKEN_QUOTING;
			fields_add(fields,
			           undoubled(span_between(start + 1, at++), &fields->arena));
			continue;
		}
		while (at < end && *at != separator)
			at++;
		fields_add(fields, span_between(start, at));
	}
	return NULL;
}

/* Goes on to the end, or to a record whose quoting is not regular. */
static size_t index_regular_records(Fields *fields, Span records)
{
	const char separator = separator_byte(fields->dialect);
	fields->is_quoted = span_has(records, '"');
	if (!fields->is_quoted) {
		grid_index(&fields->grid, records, separator);
		return records.size;
	}
	QuoteScan scan = quote_scan_start();
	GridBuilder builder = grid_begin(&fields->grid, records.data);
	for (size_t at = 0; at < records.size; at += SCAN_WIDTH) {
		const QuoteMasks masks =
			quote_scan(&scan, records.data + at, records.size - at, separator);
		const size_t sound =
			masks.irregular ? lowest_bit(masks.irregular) : records.size - at;
		grid_add_chunk(&builder, at, mask_within(masks.separators, sound),
		               mask_within(masks.record_ends, sound));
		if (masks.irregular)
			break;
	}
	return grid_end(&builder);
}

static void unquote(Fields *fields, Span *texts, size_t count)
{
	for (Span *text = texts; text < texts + count; text++) {
		if (text->data[0] != '"')
			continue;
		*text = (Span){text->data + 1, text->size - 2};
		/* In most fields, the first quote is the closing one. */
		if (lowest_bit(byte_mask(text->data, '"') | UINT64_C(1) << 63) < text->size)
			*text = undoubled(*text, &fields->arena);
	}
}

const Format csv_format = {.split = split,
                           .records_size = records_size,
                           .index = index_regular_records,
                           .unquote = unquote};
