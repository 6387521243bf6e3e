#include "input/decoder.h"

#include "base/scan.h"
#include "base/utf8.h"
#include "input/comment.h"
#include "input/header.h"

#include <stdlib.h>

static void begin_input(Decoder *decoder, const Input *input)
{
	Rows *rows = &decoder->rows;
	decoder->input = input;
	decoder->fields.dialect = input->dialect;
	read_schema(&decoder->schema, input);
	marks_choose(&decoder->marks, input);
	free(decoder->places);
	decoder->places = match_columns(decoder->wanted, &decoder->schema, input);
	const Schema *schema = decoder->places ? input->dialect->model : &decoder->schema;
	resolve_styled(&decoder->styled, schema, input);
	rows->column_count = decoder->wanted->count;
	rows->columns = reallocate(rows->columns, rows->column_count, sizeof(Cells));
	decoder->least_width = 0;
	decoder->joins = false;
	arena_reset(&decoder->texts);
	for (size_t i = 0; i < rows->column_count; i++) {
		Cells *column = &rows->columns[i];
		column->selector = resolve_in(decoder->wanted->items[i], schema, input);
		column->selector.text = arena_copy(&decoder->texts, column->selector.text);
		column->is_joined = selects_several(&column->selector);
		decoder->joins |= column->is_joined;
		/* Its style depends on the row's width, which only the plain path notes. */
		decoder->joins |= column->selector.kind == SELECT_LAST && decoder->styled.count > 0;
		decoder->least_width =
			max_size(decoder->least_width, width_needed(&column->selector));
	}
	if (input->dialect->format->picker && !decoder->picking)
		decoder->picking = input->dialect->format->picker->start(rows, input->dialect);
}

void decoder_begin(Decoder *decoder, const Block *block)
{
	const Dialect *dialect = block->input->dialect;
	if (decoder->input != block->input)
		begin_input(decoder, block->input);
	decoder->warnings = (Warnings){0};
	decoder->records = decoder->empty_lines = decoder->passed.count = decoder->comments = 0;
	decoder->rest.size = 0;
	decoder->later = block->text;
	decoder->grid_row = decoder->fields.grid.rows = 0;
	decoder->is_plain = !block->has_cr &&
	                    (separator_byte(dialect) == '\t' || !span_has(block->text, '\t')) &&
	                    !(dialect->doubles_backslashes && span_has(block->text, '\\'));
	const bool minds_width =
		dialect->has_header && (is_csv(dialect) || !is_warned(WARN_WIDE_ROW));
	decoder->most_width = minds_width ? decoder->schema.count : SIZE_MAX;
}

static bool rewrites_fields(const Dialect *dialect)
{
	return rewrites_numbers(dialect) || dialect->missing.count > 0;
}

/* Of the field at a place, or with a name that only its record resolves. The last rule wins. */
static const NumberStyle *style_of(const Decoder *decoder, size_t place, Span name)
{
	const Dialect *dialect = decoder->fields.dialect;
	for (size_t i = decoder->styled.count; i-- > 0;) {
		const Selector *field = &decoder->styled.items[i];
		if (field->kind == SELECT_NAMED
		            ? span_equal(field->text, name)
		            : field->fields.first <= place && place < field->fields.end)
			return &dialect->number_rules.styles[i];
	}
	return &dialect->numbers;
}

static Span join_fields(Decoder *decoder, Range range, bool is_line)
{
	Fields *fields = &decoder->fields;
	const Dialect *dialect = fields->dialect;
	const size_t end = min_size(range.end, fields->count);
	const bool is_as_written = is_line && !empties_blank_rows(dialect);
	const bool rewrites = rewrites_numbers(dialect), is_exact = dialect->doubles_backslashes;
	size_t size = 0;
	for (size_t i = range.first; i < end; i++)
		size += 2 * fields->items[i].size + 1;
	char *const start = arena_take(&fields->arena, size), *to = start;
	for (size_t i = range.first; i < end; i++) {
		Span text = fields->items[i];
		if (!is_line && means_missing(dialect, text))
			text.size = 0;
		else if (UNLIKELY(rewrites))
			text = number_rewritten(style_of(decoder, i, (Span){0}), text,
			                        &fields->arena);
		if (UNLIKELY(is_exact))
			to = write_exact_field(to, text);
		else
			to = is_as_written ? copy_padded(to, text) : write_field(to, text);
		*to++ = '\t';
	}
	return span_between(start, to - (to > start));
}

static Span cell_of_fields(Decoder *decoder, const Selector *selector)
{
	const Fields *fields = &decoder->fields;
	if (selector->kind == SELECT_LINE)
		return join_fields(decoder, (Range){0, SIZE_MAX}, true);
	if (is_fixed_text(selector))
		return selector->text;
	if (fields->count < width_needed(selector))
		return (Span){0};
	if (selector->kind == SELECT_LAST)
		return fields->items[fields->count - 1];
	return selects_several(selector) ? join_fields(decoder, selector->fields, false)
	                                 : fields->items[selector->fields.first];
}

static bool needs_field(const Rows *rows, size_t field)
{
	for (size_t i = 0; i < rows->column_count; i++) {
		const Selector *selector = &rows->columns[i].selector;
		if (selector->kind == SELECT_NUMBERED && selector->fields.first <= field &&
		    field < width_needed(selector))
			return true;
	}
	return false;
}

/* Puts the fields in the model's order. False, and the row is bad, if it lacks a needed one. */
static bool reorder_fields(Decoder *decoder, Span record)
{
	Fields *fields = &decoder->fields;
	const size_t count = fields->count, width = fields->dialect->model->count;
	for (size_t i = 0; i < width; i++) {
		const size_t place = decoder->places[i];
		if (place >= count && needs_field(&decoder->rows, i)) {
			bad_add(&decoder->bad, (BadRecord){.reason = MISSING_FIELD,
			                                   .record = record,
			                                   .field = place + 1});
			return false;
		}
		fields_add(fields, place < count ? fields->items[place] : absent_cell());
	}
	/* What stands past the header stays there. */
	for (size_t i = decoder->schema.count; i < count; i++)
		fields_add(fields, fields->items[i]);
	fields->count -= count;
	memmove(fields->items, fields->items + count, fields->count * sizeof(Span));
	return true;
}

static void add_row(Decoder *decoder, Span record)
{
	Rows *rows = &decoder->rows;
	for (Cells *column = rows->columns; column < rows->columns + rows->column_count; column++)
		column->cells[rows->count] = cell_of_fields(decoder, &column->selector);
	rows->has_short_rows |= decoder->fields.count < decoder->least_width;
	rows->widths[rows->count] = (uint32_t)decoder->fields.count;
	rows->records[rows->count++] = record;
}

/* Whether a record that has been split stays one, once it is held against the header. */
static bool fits_header(Decoder *decoder, Span record)
{
	const Fields *fields = &decoder->fields;
	const RowKind kind = schema_classify(&decoder->schema, fields->items, fields->count);
	if (kind == ROW_HEADER) {
		fields_add(&decoder->passed, record);
		decoder->records--;
		return false;
	}
	if (kind == ROW_WIDE && is_csv(fields->dialect)) {
		bad_add(&decoder->bad, (BadRecord){.reason = EXTRA_FIELD, .record = record});
		return false;
	}
	if (kind != ROW_RECORD)
		warning_note(&decoder->warnings,
		             kind == ROW_WIDE ? WARN_WIDE_ROW : WARN_SHUFFLED_HEADER, record);
	return true;
}

static bool split_record(Decoder *decoder, Span record)
{
	Fields *fields = &decoder->fields;
	const char *reason = fields->dialect->format->split(fields, record);
	if (reason)
		bad_add(&decoder->bad, (BadRecord){.reason = reason, .record = record});
	if (reason && decoder->picking && bad_explanation(&decoder->bad))
		fields->dialect->format->picker->explain(bad_explanation(&decoder->bad), record,
		                                         fields->dialect);
	suspect_quotes(&decoder->warnings, fields->dialect, record);
	decoder->rows.is_plain = false;
	return !reason;
}

static void split_grid_row(Fields *fields, size_t row)
{
	for (size_t i = 0; i < grid_width(&fields->grid, row); i++)
		fields_add(fields, grid_field(&fields->grid, row, i));
	if (fields->is_quoted)
		fields->dialect->format->unquote(fields, fields->items, fields->count);
}

/* The plain path, which takes any record: the grid's next row, or else one that it lacks. */
static void take_record(Decoder *decoder, Span record, bool is_in_grid)
{
	Fields *fields = &decoder->fields;
	const Dialect *dialect = fields->dialect;
	const bool is_odd = is_all_marks_at(VECTOR_PLAIN, &decoder->marks, record);
	decoder->records++;
	fields->count = 0;
	if (is_in_grid)
		split_grid_row(fields, decoder->grid_row);
	else if (record.size > 0 && !split_record(decoder, record))
		return;
	if (is_odd && is_blank_row(dialect, record)) {
		fields->count = 0;
		if (decoder->keeps_empty_rows)
			add_row(decoder, record);
		decoder->empty_lines += !decoder->keeps_empty_rows;
		return;
	}
	if (dialect->has_header && (is_odd || fields->count > decoder->most_width) &&
	    !fits_header(decoder, record))
		return;
	if (!decoder->places || reorder_fields(decoder, record))
		add_row(decoder, record);
}

/* Lists the grid's next rows while they need no closer look; returns how many. */
ALWAYS_INLINE size_t list_ordinary_rows_at(VectorLevel level, Decoder *decoder)
{
	const Grid grid = decoder->fields.grid;
	const size_t first = decoder->grid_row, least = decoder->least_width;
	const size_t most = decoder->most_width;
	const size_t room = min_size(BATCH_ROWS - decoder->rows.count, grid.rows - first);
	Span *const records = decoder->rows.records + decoder->rows.count;
	const uint32_t *const ends = grid.firsts + first + 1;
	size_t count = 0, field = grid.firsts[first], start = grid.starts[field];
	for (; count < room; count++) {
		const size_t width = ends[count] - field, next = grid.starts[field += width];
		const Span record = records[count] = (Span){grid.text + start, next - start - 1};
		start = next;
		if (UNLIKELY(width < least || is_all_marks_at(level, &decoder->marks, record)))
			break;
		/* Separators at the end of a row add no value. */
		if (UNLIKELY(width > most) &&
		    grid_fields(&grid, first + count, most, width).size >= width - most)
			break;
	}
	return count;
}

AT_EACH_LEVEL(size_t, list_ordinary_rows, (Decoder * decoder), decoder)

static Span with_tabs(Span fields, char separator, Arena *arena)
{
	enum { STEP = 16 };
	char *const copy = arena_take(arena, fields.size);
	for (size_t at = 0; at < fields.size; at += STEP) {
		char step[STEP];
		memcpy(step, fields.data + at, STEP);
		for (size_t i = 0; i < STEP; i++)
			step[i] = (char)(step[i] == separator ? '\t' : step[i]);
		memcpy(copy + at, step, STEP);
	}
	return (Span){copy, fields.size};
}

static void gather_field(const Grid *grid, size_t row, size_t field, Span *cells, size_t count)
{
	const uint32_t *const firsts = grid->firsts + row, *const starts = grid->starts + field;
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		const uint32_t *const start = starts + firsts[i];
		cells[i] = (Span){grid->text + start[0], start[1] - start[0] - 1};
	}
}

static void gather_column(Decoder *decoder, Cells *column, size_t count)
{
	const Grid grid = decoder->fields.grid;
	const Selector selector = column->selector;
	const size_t first = decoder->grid_row;
	const size_t end = selector.kind == SELECT_LINE ? SIZE_MAX : selector.fields.end;
	Span *const cells = column->cells + decoder->rows.count;
	if (column->is_joined) {
		for (size_t i = 0; i < count; i++)
			cells[i] = grid_fields(&grid, first + i, selector.fields.first,
			                       min_size(end, grid_width(&grid, first + i)));
		const char separator = separator_byte(decoder->fields.dialect);
		for (size_t i = 0; i < count && separator != '\t'; i++)
			cells[i] = with_tabs(cells[i], separator, &decoder->fields.arena);
	} else if (is_fixed_text(&selector)) {
		for (size_t i = 0; i < count; i++)
			cells[i] = selector.text;
	} else {
		if (selector.kind == SELECT_LAST)
			for (size_t i = 0; i < count; i++)
				cells[i] = grid_field(&grid, first + i,
				                      grid_width(&grid, first + i) - 1);
		else
			gather_field(&grid, first, selector.fields.first, cells, count);
		if (decoder->fields.is_quoted)
			decoder->fields.dialect->format->unquote(&decoder->fields, cells, count);
	}
}

/* The fast path takes runs of ordinary rows a column at a time. */
static void take_grid_rows(Decoder *decoder)
{
	Rows *rows = &decoder->rows;
	const Fields *fields = &decoder->fields;
	const bool is_plain = decoder->is_plain && !fields->is_quoted;
	const bool joins_as_written = is_plain && !rewrites_fields(fields->dialect);
	const size_t count = decoder->places || (decoder->joins && !joins_as_written)
	                             ? 0
	                             : list_ordinary_rows(decoder);
	rows->is_plain &= is_plain;
	if (count == 0) {
		take_record(decoder, grid_line(&fields->grid, decoder->grid_row), true);
		decoder->grid_row++;
		return;
	}
	for (Cells *column = rows->columns; column < rows->columns + rows->column_count; column++)
		gather_column(decoder, column, count);
	rows->count += count;
	decoder->records += count;
	decoder->grid_row += count;
}

/* A Picker's record, where it is wanted whole. */
static Span as_line(Decoder *decoder, Span record)
{
	if (!decoder->fields.dialect->doubles_backslashes)
		return record;
	char *const start = arena_take(&decoder->fields.arena, 2 * record.size);
	return span_between(start, write_exact_field(start, record));
}

/* Returns the size of the records that the format's Picker takes. */
static size_t take_picked_rows(Decoder *decoder, const Picker *picker)
{
	Rows *rows = &decoder->rows;
	const size_t first = rows->count;
	const size_t size =
		picker->pick(decoder->picking, decoder->rest, rows, &decoder->fields.arena);
	for (Cells *column = rows->columns; column < rows->columns + rows->column_count; column++)
		for (size_t row = first;
		     row < rows->count && (column->is_joined || is_fixed_text(&column->selector));
		     row++)
			column->cells[row] = column->is_joined
			                             ? as_line(decoder, rows->records[row])
			                             : column->selector.text;
	decoder->records += rows->count - first;
	return size;
}

static void take_from_rest(Decoder *decoder)
{
	Fields *fields = &decoder->fields;
	const Format *format = fields->dialect->format;
	const Span rest = decoder->rest;
	decoder->grid_row = fields->grid.rows = 0;
	fields->is_quoted = false;
	size_t size = decoder->tries_index ? format->index(fields, rest) : 0;
	decoder->tries_index = size == 0 && format->index;
	if (format->picker)
		size = take_picked_rows(decoder, format->picker);
	if (size == 0) {
		size = format->records_size
		               ? format->records_size(fields->dialect, rest, 1, true)
		               : (size_t)((const char *)memchr(rest.data, '\n', rest.size) + 1 -
		                          rest.data);
		take_record(decoder, (Span){rest.data, size - 1}, false);
	}
	decoder->rest = span_after(rest, size);
}

static void take_from_later(Decoder *decoder)
{
	const Dialect *dialect = decoder->fields.dialect;
	decoder->rest = (Span){decoder->later.data, uncommented_size(dialect, decoder->later)};
	decoder->later = span_after(decoder->later, decoder->rest.size);
	decoder->tries_index = dialect->format->index != NULL;
	if (decoder->rest.size > 0) {
		suspect_unread_quotes(&decoder->warnings, dialect, decoder->rest);
	} else {
		fields_add(&decoder->passed, span_cut(&decoder->later, '\n'));
		decoder->comments++;
	}
}

/* Applies --missing, --numbers and ranges of characters to a column of single fields. */
static void finish_column(Decoder *decoder, Cells *column)
{
	const Dialect *dialect = decoder->fields.dialect;
	if (is_fixed_text(&column->selector)) {
		const Span text = column->selector.text;
		decoder->rows.is_plain &=
			!span_has(text, '\t') && !span_has(text, '\n') && !span_has(text, '\r');
		return;
	}
	const Picker *picker = dialect->format->picker;
	const bool trims = dialect->trims && picker;
	if (column->is_joined ||
	    (!trims && !rewrites_fields(dialect) && column->selector.characters.end == 0))
		return;
	const Selector *selector = &column->selector;
	const NumberStyle *style = style_of(decoder, selector->fields.first, selector->text);
	for (Span *cell = column->cells; cell < column->cells + decoder->rows.count; cell++) {
		if (!cell->data)
			continue;
		if (selector->kind == SELECT_LAST && decoder->styled.count > 0) {
			const size_t width = dialect->log
			                             ? decoder->schema.count
			                             : decoder->rows.widths[cell - column->cells];
			style = style_of(decoder, width - 1, (Span){0});
		}
		const bool is_bare =
			picker && picker->is_bare &&
			picker->is_bare(decoder->rows.records[cell - column->cells], *cell);
		if (trims)
			*cell = span_trim(*cell);
		if (means_missing(dialect, *cell))
			cell->size = 0;
		if (!is_bare)
			*cell = number_rewritten(style, *cell, &decoder->fields.arena);
		*cell = chosen_characters(&column->selector, *cell);
	}
}

bool decoder_next(Decoder *decoder)
{
	Rows *rows = &decoder->rows;
	rows->count = 0;
	rows->has_short_rows = false;
	rows->is_plain = !decoder->fields.dialect->doubles_backslashes;
	arena_reset(&decoder->fields.arena);
	while (rows->count < BATCH_ROWS) {
		if (decoder->grid_row < decoder->fields.grid.rows)
			take_grid_rows(decoder);
		else if (decoder->rest.size > 0)
			take_from_rest(decoder);
		else if (decoder->later.size > 0)
			take_from_later(decoder);
		else
			break;
	}
	for (size_t i = 0; i < rows->column_count; i++)
		finish_column(decoder, &rows->columns[i]);
	return rows->count > 0;
}

void decoder_free(Decoder *decoder)
{
	if (decoder->picking)
		decoder->fields.dialect->format->picker->release(decoder->picking);
	free(decoder->rows.columns);
	bad_free(&decoder->bad);
	fields_free(&decoder->passed);
	free(decoder->styled.items);
	free(decoder->places);
	fields_free(&decoder->fields);
	schema_free(&decoder->schema);
	arena_free(&decoder->texts);
}
