/*
 * Where CSV's quoted fields and records end. A quote opens a field only at the field's start;
 * anywhere else it is data. A quoted field that does not close before a separator or a line end
 * is broken, and its record then ends with the line that the field starts on.
 */
#ifndef MR_INPUT_CSV_H
#define MR_INPUT_CSV_H

#include "base/scan.h"

/* In a run of whole lines, the quote that closes the one at `opening`; NULL if there is none. */
const char *closing_quote(const char *opening, const char *end);
bool closes_field(const char *closing, char separator);

/* How some programs write CSV, which these rules misread. */
typedef enum {
	QUOTES_USUAL,
	QUOTES_PADDED,  /* with blanks outside them */
	QUOTES_ESCAPED, /* by a backslash */
} QuoteHabit;

/* The record may be broken. Its LF follows it. */
QuoteHabit quote_habit(Span record, char separator);

/*
 * `lines` is padded, starts with a record and ends with LF. Returns the size of its first records
 * that make at least `target` bytes, or else of all the whole ones. `is_final`: no lines follow.
 */
size_t csv_records_size(Span lines, size_t target, char separator, bool is_final);

/*
 * Quoting is regular where every quote opens a field, closes one, or is doubled inside one. There
 * the count of quotes so far tells what is quoted, and 64 bytes can be judged at once.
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
	uint64_t syntax; /* the quotes that are not data */
} QuoteMasks;

/* For the start of a record. */
static inline QuoteScan quote_scan_start(void)
{
	return (QuoteScan){.was_boundary = 1};
}

/* Bit N tells whether an odd number of the bits up to N are set. */
static inline uint64_t running_parity(uint64_t mask)
{
	mask ^= mask << 1;
	mask ^= mask << 2;
	mask ^= mask << 4;
	mask ^= mask << 8;
	mask ^= mask << 16;
	return mask ^ mask << 32;
}

/* The bytes that follow those of `mask`; `carry` links one chunk to the next. */
static inline uint64_t bytes_after(uint64_t mask, uint64_t *carry)
{
	const uint64_t after = mask << 1 | *carry;
	*carry = mask >> (SCAN_WIDTH - 1);
	return after;
}

/* Judges the next chunk. Only `irregular` and `record_ends` are cut to the `left` bytes. */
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
	                    separators & ~quoted, quotes & ~after_closing};
}

#endif
