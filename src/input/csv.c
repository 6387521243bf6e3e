#include "input/csv.h"

#include "input/foreign.h"

const char *closing_quote(const char *opening, const char *end)
{
	for (const char *quote = opening + 1; (quote = memchr(quote, '"', (size_t)(end - quote)));
	     quote += 2)
		if (quote[1] != '"')
			return quote;
	return NULL;
}

bool closes_field(const char *closing, char separator)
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
static size_t any_record_size(Span lines, char separator, bool is_final)
{
	const char *at = dialect.drops_line_boms ? past_boms(lines.data) : lines.data;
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

/* As csv_records_size, but it stops before a record whose quoting is not regular. */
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

size_t csv_records_size(Span lines, size_t target, char separator, bool is_final)
{
	const size_t goal = min_size(max_size(target, 1), lines.size);
	size_t size = 0;
	for (size_t step = 1; step > 0 && size < goal; size += step) {
		size += regular_records_size(span_after(lines, size), goal - size, separator);
		step = size < goal ? any_record_size(span_after(lines, size), separator, is_final)
		                   : 0;
	}
	return size;
}
