#include "map/repeats.h"

#include "expr/text.h"

#include <stdlib.h>

void gather_rows(Rows *to, const Rows *from, size_t column_count, const Picks *picks)
{
	const size_t count = picks->count;
	if (!to->columns)
		to->columns = allocate(column_count, sizeof(Cells));
	to->column_count = column_count;
	to->count = count;
	to->has_short_rows = from->has_short_rows;
	to->is_plain = from->is_plain;
	for (size_t row = 0; row < count; row++) {
		to->records[row] = from->records[picks->rows[row]];
		to->widths[row] = from->widths[picks->rows[row]];
	}
	for (size_t i = 0; i < column_count; i++) {
		Cells *column = &to->columns[i];
		const Cells *source = &from->columns[i];
		column->selector = source->selector;
		column->is_joined = source->is_joined;
		for (size_t row = 0; row < count; row++)
			column->cells[row] = source->cells[picks->rows[row]];
	}
}

/* These two are all that knows where elements come from. */

static void start_elements(Repeater *repeater, Span text)
{
	if (!repeater->pattern)
		repeater->pattern = pattern_new(repeater->step->ere->value.text.data);
	pattern_start(repeater->pattern, text);
}

static bool next_element(Repeater *repeater, Span *element)
{
	if (!extract_next(repeater->pattern, element))
		return false;
	if (element->size == 0 || means_missing(repeater->step->dialect, *element))
		*element = missing_text();
	return true;
}

void repeater_begin(Repeater *repeater, const Rows *from, const Picks *picks, const Value *texts)
{
	repeater->from = from;
	repeater->picks = picks;
	repeater->texts = texts;
	repeater->next_pick = 0;
}

static uint16_t current_row(const Repeater *repeater)
{
	return repeater->picks->rows[repeater->next_pick - 1];
}

/* What expressions make of a long record is not held many times over. */
static size_t most_repeats(const Repeater *repeater)
{
	return clamp_size(MIB / (repeater->from->records[current_row(repeater)].size + 1), 1,
	                  BATCH_ROWS);
}

/* Finds the next elements that are all of one row; false if no row has any. */
static bool find_elements(Repeater *repeater)
{
	while (repeater->found_count == 0) {
		const bool is_new = !repeater->is_in_row;
		if (is_new && repeater->next_pick == repeater->picks->count)
			return false;
		repeater->next_pick += is_new;
		if (is_new)
			start_elements(repeater, repeater->texts[current_row(repeater)].text);
		const size_t most = most_repeats(repeater);
		size_t count = 0;
		while (count < most && next_element(repeater, &repeater->found[count]))
			count++;
		repeater->found_count = count;
		repeater->is_in_row = count == most;
		repeater->barren += is_new && count == 0;
	}
	return true;
}

/*
 * Which of a record's repeats share a batch decides which of them fails first. So it must depend
 * on that record alone, and not on where a block began.
 */
static bool fits_batch(const Repeater *repeater, const Picks *sources)
{
	const Span *records = repeater->from->records;
	return sources->count == 0 ||
	       (sources->count + repeater->found_count <= most_repeats(repeater) &&
	        (!repeater->is_nested ||
	         records[sources->rows[0]].data == records[current_row(repeater)].data));
}

bool repeater_next(Repeater *repeater)
{
	Rows *rows = &repeater->rows;
	Span elements[BATCH_ROWS];
	Picks sources = {0};
	while (find_elements(repeater) && fits_batch(repeater, &sources)) {
		for (size_t i = 0; i < repeater->found_count; i++) {
			elements[sources.count] = repeater->found[i];
			sources.rows[sources.count++] = current_row(repeater);
		}
		repeater->found_count = 0;
	}
	gather_rows(rows, repeater->from, repeater->from->column_count, &sources);
	rows->is_plain = false;
	for (Cells *column = rows->columns; column < rows->columns + rows->column_count; column++)
		if (column->selector.kind == SELECT_ELEMENT &&
		    step_gives(repeater->step, column->selector.text))
			for (size_t row = 0; row < sources.count; row++)
				column->cells[row] =
					chosen_characters(&column->selector, elements[row]);
	return rows->count > 0;
}

void repeater_free(Repeater *repeater)
{
	if (repeater->pattern)
		pattern_free(repeater->pattern);
	free(repeater->rows.columns);
}
