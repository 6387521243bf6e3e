/* fields LIST: the chosen fields, in the order given. lines: each record whole. */
#include "map/mapper.h"

/* False, and the row is a bad record, if it lacks a cell. */
static bool is_whole(const Rows *rows, size_t row, BadRecords *bad)
{
	for (const Cells *column = rows->columns; column < rows->columns + rows->column_count;
	     column++) {
		if (!column->cells[row].data) {
			bad_add(bad, (BadRecord){.reason = MISSING_FIELD,
			                         .record = rows->records[row],
			                         .field = missing_field(rows, column, row)});
			return false;
		}
	}
	return true;
}

/* Room for `count` rows from `first` on, whatever has to be escaped. */
static size_t room_for(const Rows *rows, size_t first, size_t count)
{
	size_t size = count * rows->column_count;
	for (size_t i = 0; i < rows->column_count; i++)
		for (size_t row = first; row < first + count; row++)
			size += rows->columns[i].cells[row].size;
	return 2 * size;
}

ALWAYS_INLINE void write_rows(Buffer *out, const Rows *rows, size_t first, size_t count,
                              bool is_plain, bool is_exact)
{
	const Cells *const columns = rows->columns, *const end = columns + rows->column_count;
	char *to = out->data + out->size;
	for (size_t row = first; row < first + count; row++) {
		for (const Cells *column = columns; column < end; column++) {
			const Span cell = column->cells[row];
			to = is_plain || column->is_joined ? copy_padded(to, cell)
			     : is_exact                    ? write_exact_field(to, cell)
			                                   : write_field(to, cell);
			*to++ = '\t';
		}
		to[-1] = '\n';
	}
	buffer_end_at(out, to);
}

void print_rows(const Rows *rows, MapOutput *output)
{
	Buffer *out = &output->lane->buffer;
	const size_t room = room_for(rows, 0, rows->count);
	if (LIKELY(!rows->has_short_rows && room < MIB)) {
		buffer_room(out, room);
		if (rows->is_plain)
			write_rows(out, rows, 0, rows->count, true, false);
		else
			write_rows(out, rows, 0, rows->count, false,
			           output->dialect->doubles_backslashes);
		lane_relieve(output->lane);
		return;
	}
	for (size_t row = 0; row < rows->count; row++) {
		if (!is_whole(rows, row, output->bad))
			continue;
		buffer_room(out, room_for(rows, row, 1));
		write_rows(out, rows, row, 1, false, output->dialect->doubles_backslashes);
		lane_relieve(output->lane);
	}
}

static const void *plan_fields(const char *argument, Scope *scope)
{
	selectors_parse(scope->columns, span_of(argument), "fields");
	return NULL;
}

static void map_fields(const void *plan, void *state, const Rows *rows, MapOutput *output)
{
	(void)plan;
	(void)state;
	for (size_t row = 0; row < rows->count && rows->column_count == 1; row++)
		if (UNLIKELY(rows->columns->cells[row].size == 0) && rows->columns->cells[row].data)
			warning_note(output->warnings, WARN_EMPTY_FIELD, rows->records[row]);
	print_rows(rows, output);
}

static void label_columns(const void *plan, Labels *labels)
{
	(void)plan;
	for (size_t i = 0; i < labels->column_count; i++)
		labels_add_column(labels, labels->columns->items[i]);
}

const MapperType fields_mapper = {
	.name = "fields",
	.argument = "a list of fields, such as 3,5-7",
	.plan = plan_fields,
	.label = label_columns,
	.map_rows = map_fields,
	.chooses_fields = true,
};

static void map_whole_rows(const void *plan, void *state, const Rows *rows, MapOutput *output)
{
	(void)plan;
	(void)state;
	print_rows(rows, output);
}

static void map_lines(const void *plan, void *state, Span lines, Lane *lane)
{
	(void)plan;
	(void)state;
	/* With the turn taken, the block can go out without a copy. */
	lane_flush(lane);
	sink_write(lane->sink, lines);
}

const MapperType lines_mapper = {.name = "lines",
                                 .label = label_columns,
                                 .map_rows = map_whole_rows,
                                 .map_lines = map_lines,
                                 .takes_empty_rows = true};
