/* fields LIST: the chosen fields, in the order given. */
#include "map/mapper.h"

#include "base/memory.h"
#include "base/utf8.h"
#include "field/grid.h"
#include "map/columns.h"
#include "map/escape.h"
#include "sys/limits.h"

#include <stdlib.h>

/* What the list means in one input. */
typedef struct {
	const Input *input;
	FieldItem *items;
	size_t count;
	size_t least_width;
	bool is_plain; /* whole fields and nothing else */
} Choice;

typedef struct {
	Choice choice;
	Grid grid;
} Chooser;

static const void *plan_fields(const char *argument)
{
	return field_list_parse(argument);
}

static size_t width_needed(Range range)
{
	return range.end == SIZE_MAX ? range.first + 1 : range.end;
}

/* In a map task, standard input comes from a file that the task knows. */
static const char *path_of(const Input *input)
{
	const char *file = environment("mapreduce_map_input_file");
	return file && strcmp(input->path, "-") == 0 ? file : input->path;
}

static void choose(Choice *choice, const FieldList *list, const Input *input)
{
	*choice = (Choice){input, reallocate(choice->items, list->count, sizeof(FieldItem)),
	                   list->count, 0, true};
	for (size_t i = 0; i < list->count; i++) {
		FieldItem item = list->items[i];
		if (item.kind == ITEM_NAMED)
			item = column_locate(item, input);
		else if (item.kind == ITEM_PATH)
			item.text = span_of(path_of(input));
		choice->items[i] = item;
		choice->least_width = max_size(choice->least_width, width_needed(item.fields));
		choice->is_plain &= item.fields.end > 0 && item.characters.end == 0;
	}
}

/* The first field in the list that a row of this width lacks, counted from 1. */
static size_t missing_field(const FieldItem *item, size_t width)
{
	while (width_needed(item->fields) <= width)
		item++;
	return max_size(item->fields.first, width) + 1;
}

/* A CR left as it is could come to end a line, where the next reader would drop it. */
static void add_with_crs_escaped(Buffer *to, Span text)
{
	while (span_has(text, '\r')) {
		buffer_add(to, span_cut(&text, '\r'));
		buffer_add_text(to, "\\r");
	}
	buffer_add(to, text);
}

static Span characters_of(Span text, Range range)
{
	const Span rest = utf8_skip(text, range.first);
	return span_between(rest.data, utf8_skip(rest, range.end - range.first).data);
}

ALWAYS_INLINE Span fields_of(const Grid *grid, size_t row, Range range)
{
	return grid_fields(grid, row, range.first, min_size(range.end, grid_width(grid, row)));
}

static void emit_any_row(Buffer *to, const Chooser *chooser, size_t row)
{
	for (size_t i = 0; i < chooser->choice.count; i++) {
		const FieldItem *item = &chooser->choice.items[i];
		if (item->fields.end == 0) {
			add_as_field(to, item->text);
		} else {
			const Span fields = fields_of(&chooser->grid, row, item->fields);
			if (item->characters.end > 0)
				add_as_field(to, characters_of(fields, item->characters));
			else
				add_with_crs_escaped(to, fields);
		}
		buffer_add_byte(to, '\t');
	}
	to->data[to->size - 1] = '\n';
}

ALWAYS_INLINE void emit_plain_row(Buffer *to, const Choice *choice, const Grid *grid, size_t row)
{
	for (const FieldItem *item = choice->items; item < choice->items + choice->count; item++) {
		const Span fields = fields_of(grid, row, item->fields);
		char *end = copy_padded(buffer_room(to, fields.size + 1), fields);
		*end = '\t';
		buffer_end_at(to, end + 1);
	}
	to->data[to->size - 1] = '\n';
}

static void map_fields(const void *plan, void *state, const Block *block, MapOutput *output)
{
	Chooser *chooser = state;
	if (chooser->choice.input != block->input)
		choose(&chooser->choice, plan, block->input);
	grid_index(&chooser->grid, block->text, '\t');
	/* Copies, which the compiler knows that no output byte can change. */
	const Grid grid = chooser->grid;
	const Choice choice = chooser->choice;
	const bool is_plain = choice.is_plain && !block->has_cr;
	for (size_t row = 0; row < grid.rows; row++) {
		const size_t width = grid_width(&grid, row), printed = output->lane.buffer.size;
		if (UNLIKELY(width == 1 && grid_line(&grid, row).size == 0))
			output->empty_lines++;
		else if (UNLIKELY(width < choice.least_width))
			bad_add(&output->bad,
			        (BadRecord){.reason = MISSING_FIELD,
			                    .record = grid_line(&grid, row),
			                    .field = missing_field(choice.items, width)});
		else if (LIKELY(is_plain))
			emit_plain_row(&output->lane.buffer, &choice, &grid, row);
		else
			emit_any_row(&output->lane.buffer, chooser, row);
		if (UNLIKELY(output->lane.buffer.size == printed + 1))
			doubt(&output->doubts, DOUBT_EMPTY_FIELD, grid_line(&grid, row).data);
		lane_relieve(&output->lane);
	}
}

static void check_fields(const void *plan, const Input *input, const Input *first)
{
	const FieldList *list = plan;
	for (const FieldItem *item = list->items; item < list->items + list->count; item++)
		if (item->kind == ITEM_NAMED)
			(void)column_locate(*item, input);
		else if (item->kind == ITEM_NUMBERED)
			columns_compare(input, first, item->fields);
}

static void release_fields(void *state)
{
	Chooser *chooser = state;
	free(chooser->choice.items);
	grid_free(&chooser->grid);
}

const MapperType fields_mapper = {
	.name = "fields",
	.argument = "a list of fields, such as 3,5-7",
	.plan = plan_fields,
	.state_size = sizeof(Chooser),
	.map = map_fields,
	.release = release_fields,
	.check_header = check_fields,
	.picks_fields = true,
};
