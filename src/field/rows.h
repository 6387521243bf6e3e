/* A batch of records as columns of cells: all that a mapper knows of its input. */
#ifndef MR_FIELD_ROWS_H
#define MR_FIELD_ROWS_H

#include "base/escape.h"
#include "base/scan.h"
#include "field/selector.h"

/* Few enough that a batch stays in a core's nearest cache. */
enum { BATCH_ROWS = 256 };

typedef struct {
	/* Padded. A cell is a field's own text, or null where the row is too short to have it. */
	Span cells[BATCH_ROWS];
	Selector selector; /* with its name resolved */
	/* Cells are then several fields, escaped and with tabs between them. */
	bool is_joined;
} Cells;

typedef struct {
	size_t count;
	Span records[BATCH_ROWS];    /* as written, in their block, without the last LF */
	uint32_t widths[BATCH_ROWS]; /* of the rows that are too short */
	Cells *columns;              /* one for each selector that was asked for */
	size_t column_count;
	bool has_short_rows;
	bool is_plain; /* no cell needs an escape */
} Rows;

/* The first field, from 1, that a row lacks for a column. */
static inline size_t missing_field(const Rows *rows, const Cells *column, size_t row)
{
	return max_size(column->selector.fields.first, rows->widths[row]) + 1;
}

/* Writes padded text as one field, to padded room for twice its size. Returns the end. */
ALWAYS_INLINE char *write_field(char *to, Span text)
{
	const uint64_t ones = UINT64_C(0x0101010101010101);
	for (size_t at = 0; at < text.size; at += 8) {
		const uint64_t word = load_little(text.data + at);
		const uint64_t controls = (word - ones * ('\r' + 1)) & ~word & ones * 0x80;
		if (controls && at + (size_t)__builtin_ctzll(controls) / 8 < text.size)
			return write_escaped(to, text, FIELD_ESCAPES);
	}
	return copy_padded(to, text);
}

/* The same under --escaped. */
static inline char *write_exact_field(char *to, Span text)
{
	return span_has(text, '\\') ? write_escaped(to, text, FIELD_ESCAPES | ESCAPE_BACKSLASH)
	                            : write_field(to, text);
}

static inline void add_field(Buffer *to, Span text)
{
	buffer_end_at(to, write_field(buffer_room(to, 2 * text.size), text));
}

#endif
