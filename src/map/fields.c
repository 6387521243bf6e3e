/* fields LIST: the chosen fields, in the order given. */
#include "map/mapper.h"

#include "base/message.h"
#include "record/grid.h"

/* Counted from 0, and without `end`. */
typedef struct {
	size_t first;
	size_t end; /* SIZE_MAX for all the rest */
} Range;

typedef struct {
	size_t least_width;
	size_t count;
	Range ranges[];
} FieldList;

static size_t parse_field(Span number, Span item)
{
	int64_t field;
	if (number.size == 0 || !is_digit(number.data[0]) || !span_to_integer(number, &field) ||
	    field > INT32_MAX)
		fail_usage("fields: '%s' is not a field; write a list such as 3,5-7,9-",
		           excerpt(item));
	if (field == 0)
		fail_usage("fields: '%s' is not a field; fields count from 1", excerpt(item));
	return (size_t)field;
}

static Range parse_range(Span item)
{
	Span last = item;
	const size_t first = parse_field(span_cut(&last, '-'), item);
	if (!span_has(item, '-'))
		return (Range){first - 1, first};
	const size_t end = last.size > 0 ? parse_field(last, item) : SIZE_MAX;
	if (end < first)
		fail_usage("fields: the range '%s' runs backwards; list its fields one by one",
		           excerpt(item));
	return (Range){first - 1, end};
}

static size_t width_needed(Range range)
{
	return range.end == SIZE_MAX ? range.first + 1 : range.end;
}

static const void *plan_fields(const char *argument)
{
	Span items = span_of(argument);
	size_t count = 1;
	for (size_t i = 0; i < items.size; i++)
		count += items.data[i] == ',';
	FieldList *list = allocate(1, sizeof *list + count * sizeof(Range));
	list->count = count;
	for (size_t i = 0; i < count; i++) {
		list->ranges[i] = parse_range(span_cut(&items, ','));
		list->least_width = max_size(list->least_width, width_needed(list->ranges[i]));
	}
	return list;
}

/* The first field in the list that a row of this width lacks, counted from 1. */
static size_t missing_field(const FieldList *list, size_t width)
{
	const Range *range = list->ranges;
	while (width_needed(*range) <= width)
		range++;
	return max_size(range->first, width) + 1;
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

ALWAYS_INLINE void emit_row(Buffer *to, const FieldList *list, const Grid *grid, size_t row,
                            bool has_cr)
{
	const size_t width = grid_width(grid, row);
	for (const Range *range = list->ranges; range < list->ranges + list->count; range++) {
		const Span fields =
			grid_fields(grid, row, range->first, min_size(range->end, width));
		if (UNLIKELY(has_cr)) {
			add_with_crs_escaped(to, fields);
			buffer_add_byte(to, '\t');
		} else {
			char *end = copy_padded(buffer_room(to, fields.size + 1), fields);
			*end = '\t';
			buffer_end_at(to, end + 1);
		}
	}
	to->data[to->size - 1] = '\n';
}

static void map_fields(const void *plan, void *state, const Block *block, MapOutput *output)
{
	const FieldList *list = plan;
	grid_index(state, block->text, '\t');
	/* A copy, which the compiler knows that no output byte can change. */
	const Grid grid = *(const Grid *)state;
	for (size_t row = 0; row < grid.rows; row++) {
		const size_t width = grid_width(&grid, row);
		if (UNLIKELY(width == 1 && grid_line(&grid, row).size == 0))
			output->empty_lines++;
		else if (UNLIKELY(width < list->least_width))
			bad_add(&output->bad, (BadRecord){.reason = MISSING_FIELD,
			                                  .record = grid_line(&grid, row),
			                                  .field = missing_field(list, width)});
		else
			emit_row(&output->lane.buffer, list, &grid, row, block->has_cr);
		lane_relieve(&output->lane);
	}
}

static void release_fields(void *state)
{
	grid_free(state);
}

const MapperType fields_mapper = {
	.name = "fields",
	.argument = "a list of fields, such as 3,5-7",
	.plan = plan_fields,
	.state_size = sizeof(Grid),
	.map = map_fields,
	.release = release_fields,
};
