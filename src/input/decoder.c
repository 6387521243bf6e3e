#include "input/decoder.h"

#include "base/message.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "input/hints.h"
#include "input/reader.h"
#include "sys/limits.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static void fields_free(Fields *fields)
{
	free(fields->items);
	arena_free(&fields->arena);
	grid_free(&fields->grid);
}

static Span header_of(const Input *input)
{
	return (Span){input->header.data, input->header.size - 1};
}

/* The schema is empty if the input has no header. */
static void read_schema(Schema *schema, const Input *input)
{
	schema_free(schema);
	*schema = (Schema){.file = input->name, .line = input->header_line};
	Fields fields = {.dialect = input->dialect};
	if (input->header.size > 0 && input->dialect->format->split(&fields, header_of(input)))
		fail_data("%s:%" PRIu64 ": broken quoting in the header '%s'; %s", input->name,
		          input->header_line, excerpt(header_of(input)),
		          quoting_hint(input->dialect, header_of(input)));
	for (size_t i = 0; i < fields.count; i++)
		schema_add(schema, fields.items[i]);
	fields_free(&fields);
}

/* In a map task, standard input comes from a file that the task knows. */
static const char *path_of(const Input *input)
{
	const char *file = environment("mapreduce_map_input_file");
	return file && strcmp(input->path, "-") == 0 ? file : input->path;
}

static Selector resolve(Selector selector, const Schema *schema, const Input *input)
{
	if (selector.kind == SELECT_NAMED && !schema_resolve(schema, &selector))
		schema_fail_unknown(schema, selector.text, name_hint(input, schema, selector.text));
	if (selector.kind == SELECT_FILE)
		selector.text = span_of(path_of(input));
	return selector;
}

static void mark_bytes(Decoder *decoder, Span bytes)
{
	for (size_t i = 0; i < bytes.size; i++) {
		const unsigned char byte = (unsigned char)bytes.data[i];
		decoder->marks[tolower(byte)] = decoder->marks[toupper(byte)] = true;
	}
}

static bool empties_blank_rows(const Dialect *dialect)
{
	return !is_plain_tsv(dialect) || dialect->has_header;
}

static void choose_marks(Decoder *decoder, const Input *input)
{
	enum { FIRST_WIDE_BYTE = 0x80 };
	memset(decoder->marks, 0, sizeof decoder->marks);
	mark_bytes(decoder, span_of(empties_blank_rows(input->dialect) ? "\n \t\"\xc2\xa0" : "\n"));
	mark_bytes(decoder, input->dialect->separator);
	mark_bytes(decoder, buffer_span(&input->header));
	/* Beyond ASCII, another case may have any other bytes. */
	if (!is_ascii(buffer_span(&input->header)))
		memset(decoder->marks + FIRST_WIDE_BYTE, true, FIRST_WIDE_BYTE);
}

static void begin_input(Decoder *decoder, const Input *input)
{
	Rows *rows = &decoder->rows;
	decoder->input = input;
	decoder->fields.dialect = input->dialect;
	read_schema(&decoder->schema, input);
	choose_marks(decoder, input);
	rows->column_count = decoder->wanted->count;
	rows->columns = reallocate(rows->columns, rows->column_count, sizeof(Cells));
	decoder->least_width = 0;
	decoder->joins = false;
	arena_reset(&decoder->headers.arena);
	for (size_t i = 0; i < rows->column_count; i++) {
		Cells *column = &rows->columns[i];
		column->selector = resolve(decoder->wanted->items[i], &decoder->schema, input);
		column->selector.text = arena_copy(&decoder->headers.arena, column->selector.text);
		column->is_joined = selects_several(&column->selector);
		decoder->joins |= column->is_joined;
		decoder->least_width =
			max_size(decoder->least_width, width_needed(&column->selector));
	}
}

void decoder_begin(Decoder *decoder, const Block *block)
{
	const Dialect *dialect = block->input->dialect;
	if (decoder->input != block->input)
		begin_input(decoder, block->input);
	decoder->warnings = (Warnings){0};
	decoder->records = decoder->empty_lines = decoder->headers.count = 0;
	decoder->rest = block->text;
	decoder->grid_row = decoder->fields.grid.rows = 0;
	decoder->tries_index = dialect->format->index != NULL;
	decoder->is_plain =
		!block->has_cr && (separator_byte(dialect) == '\t' || !span_has(block->text, '\t'));
	const bool minds_width =
		dialect->has_header && (is_csv(dialect) || !is_warned(WARN_WIDE_ROW));
	decoder->most_width = minds_width ? decoder->schema.count : SIZE_MAX;
	suspect_unread_quotes(&decoder->warnings, dialect, block->text);
}

/* True of every empty row, blank row and header, and of few records. A LF follows the record. */
ALWAYS_INLINE bool is_all_marks(const bool *marks, Span record)
{
	const unsigned char *bytes = (const unsigned char *)record.data;
	const size_t size = record.size;
	if (LIKELY(!(marks[bytes[0]] & marks[bytes[size / 4]] & marks[bytes[size / 2]] &
	             marks[bytes[size - size / 4]] & marks[bytes[size - (size > 0)]])))
		return false;
	size_t at = 0;
	while (at < size && marks[bytes[at]])
		at++;
	return at == size;
}

static Span join_fields(Decoder *decoder, Range range, bool is_line)
{
	Fields *fields = &decoder->fields;
	const Dialect *dialect = fields->dialect;
	const size_t end = min_size(range.end, fields->count);
	const bool is_as_written = is_line && !empties_blank_rows(dialect);
	size_t size = 0;
	for (size_t i = range.first; i < end; i++)
		size += 2 * fields->items[i].size + 1;
	char *const start = arena_take(&fields->arena, size), *to = start;
	for (size_t i = range.first; i < end; i++) {
		const Span text =
			number_rewritten(&dialect->numbers, fields->items[i], &fields->arena);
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
	if (selector->kind != SELECT_NUMBERED)
		return selector->text;
	if (fields->count < width_needed(selector))
		return (Span){0};
	return selects_several(selector) ? join_fields(decoder, selector->fields, false)
	                                 : fields->items[selector->fields.first];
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
		fields_add(&decoder->headers, record);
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
	const bool is_odd = is_all_marks(decoder->marks, record);
	decoder->records++;
	fields->count = 0;
	if (is_odd && (record.size == 0 || is_blank_row(dialect, record))) {
		if (decoder->keeps_empty_rows)
			add_row(decoder, record);
		decoder->empty_lines += !decoder->keeps_empty_rows;
		return;
	}
	if (is_in_grid)
		split_grid_row(fields, decoder->grid_row);
	else if (!split_record(decoder, record))
		return;
	if (!dialect->has_header || (!is_odd && fields->count <= decoder->most_width) ||
	    fits_header(decoder, record))
		add_row(decoder, record);
}

/* Lists the grid's next rows while they need no closer look; returns how many. */
static size_t list_ordinary_rows(Decoder *decoder)
{
	const Grid grid = decoder->fields.grid;
	const size_t first = decoder->grid_row, least = decoder->least_width;
	const size_t most = decoder->most_width;
	const size_t room = min_size(BATCH_ROWS - decoder->rows.count, grid.rows - first);
	Span *const records = decoder->rows.records + decoder->rows.count;
	size_t count = 0;
	for (; count < room; count++) {
		const size_t row = first + count, width = grid_width(&grid, row);
		records[count] = grid_line(&grid, row);
		/* Separators at the end of a row add no value. */
		if (UNLIKELY(width < least || is_all_marks(decoder->marks, records[count]) ||
		             (width > most &&
		              grid_fields(&grid, row, most, width).size >= width - most)))
			break;
	}
	return count;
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
	} else if (selector.kind != SELECT_NUMBERED) {
		for (size_t i = 0; i < count; i++)
			cells[i] = selector.text;
	} else {
		for (size_t i = 0; i < count; i++)
			cells[i] = grid_field(&grid, first + i, selector.fields.first);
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
	const bool is_joined_already = is_plain && separator_byte(fields->dialect) == '\t' &&
	                               !fields->dialect->numbers.decimal_mark;
	const size_t count = decoder->joins && !is_joined_already ? 0 : list_ordinary_rows(decoder);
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

static void take_from_rest(Decoder *decoder)
{
	Fields *fields = &decoder->fields;
	const Format *format = fields->dialect->format;
	const Span rest = decoder->rest;
	decoder->grid_row = fields->grid.rows = 0;
	fields->is_quoted = false;
	size_t size = decoder->tries_index ? format->index(fields, rest) : 0;
	decoder->tries_index = size == 0 && format->index;
	if (size == 0) {
		size = format->records_size
		               ? format->records_size(fields->dialect, rest, 1, true)
		               : (size_t)((const char *)memchr(rest.data, '\n', rest.size) + 1 -
		                          rest.data);
		take_record(decoder, (Span){rest.data, size - 1}, false);
	}
	decoder->rest = span_after(rest, size);
}

/* Applies --numbers and ranges of characters to a column of single fields. */
static void finish_column(Decoder *decoder, Cells *column)
{
	const NumberStyle *numbers = &decoder->fields.dialect->numbers;
	const Range range = column->selector.characters;
	if (column->selector.kind != SELECT_NUMBERED) {
		const Span text = column->selector.text;
		decoder->rows.is_plain &=
			!span_has(text, '\t') && !span_has(text, '\n') && !span_has(text, '\r');
		return;
	}
	if (column->is_joined || (!numbers->decimal_mark && range.end == 0))
		return;
	for (Span *cell = column->cells; cell < column->cells + decoder->rows.count; cell++) {
		if (!cell->data)
			continue;
		*cell = number_rewritten(numbers, *cell, &decoder->fields.arena);
		const Span rest = utf8_skip(*cell, range.first);
		if (range.end > 0)
			*cell = span_between(rest.data,
			                     utf8_skip(rest, range.end - range.first).data);
	}
}

bool decoder_next(Decoder *decoder)
{
	Rows *rows = &decoder->rows;
	rows->count = 0;
	rows->has_short_rows = false;
	rows->is_plain = true;
	arena_reset(&decoder->fields.arena);
	while (rows->count < BATCH_ROWS) {
		if (decoder->grid_row < decoder->fields.grid.rows)
			take_grid_rows(decoder);
		else if (decoder->rest.size > 0)
			take_from_rest(decoder);
		else
			break;
	}
	for (size_t i = 0; i < rows->column_count; i++)
		finish_column(decoder, &rows->columns[i]);
	return rows->count > 0;
}

void decoder_free(Decoder *decoder)
{
	free(decoder->rows.columns);
	free(decoder->bad.items);
	fields_free(&decoder->headers);
	fields_free(&decoder->fields);
	schema_free(&decoder->schema);
}

void check_wanted(const Selectors *wanted, const Dialect *dialect)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (wanted->items[i].kind == SELECT_NAMED && !dialect->has_header)
			fail_usage("fields: '%s' is not a field number; a name needs -H, which "
			           "reads the first line as a header",
			           excerpt(wanted->items[i].spelling));
}

static void read_header(Input *input)
{
	Reader reader;
	Block block = {0};
	input->share_end = 0;
	reader_open(&reader, input, NULL);
	(void)reader.source.next(&reader.source, &block);
	reader_close(&reader);
	buffer_free(&block.store);
}

static void check_column(Selector wanted, const Input *input, const Schema *own,
                         const Schema *model)
{
	const Range range = wanted.kind == SELECT_LINE ? (Range){0, SIZE_MAX} : wanted.fields;
	const size_t column = schema_difference(own, model, range);
	(void)resolve(wanted, own, input);
	if (column != SIZE_MAX)
		warn_once("headers",
		          "%s:%" PRIu64
		          ": the headers differ: column %zu is '%s' here and '%s' in %s; "
		          "choose columns by name, as in mr-map -H fields NAME,NAME",
		          own->file, own->line, column + 1, excerpt(schema_name(own, column)),
		          excerpt(schema_name(model, column)), model->file);
}

void check_headers(const Selectors *wanted, Inputs inputs, Input first)
{
	if (inputs.count == 0 || !first.dialect->has_header)
		return;
	Schema model = {0}, own = {0};
	if (first.path != inputs.items[0].path && wanted->count > 0)
		read_header(&first);
	read_schema(&model, &first);
	for (const Input *input = inputs.items; input < inputs.items + inputs.count; input++) {
		if (input->header.size == 0)
			continue;
		if (model.count == 0)
			read_schema(&model, input);
		read_schema(&own, input);
		warn_of_header_quotes(input);
		for (size_t i = 0; i < wanted->count; i++)
			check_column(wanted->items[i], input, &own, &model);
	}
	schema_free(&model);
	schema_free(&own);
	buffer_free(&first.header);
}
