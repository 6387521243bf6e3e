#include "group/sieve.h"

#include "base/message.h"
#include "field/grid.h"
#include "input/hints.h"

#include <stdlib.h>

typedef struct {
	const char *reason;
	Range place; /* in the sieve's `rejects` */
} BadResult;

struct Sieve {
	const Where *where;
	Evaluator evaluator;
	Grid grid;
	Rows rows;
	BadRecords faults; /* of the batch */
	const char *reasons[BATCH_ROWS];

	/* Since it was last settled. */
	uint64_t sifted;
	uint64_t filtered;
	Buffer failure; /* the message that is to stop the job */
	/* A line for each result up to the last bad one, so that lines count results. */
	Buffer rejects;
	uint64_t reject_lines;
	BadResult *bad;
	size_t bad_count;
	size_t bad_capacity;
};

Sieve *sieve_new(const Where *where)
{
	Sieve *sieve = allocate(1, sizeof *sieve);
	sieve->where = where;
	sieve->evaluator.scope = &where->scope;
	sieve->rows.column_count = where->columns.count;
	sieve->rows.columns = allocate(where->columns.count + 1, sizeof(Cells));
	for (size_t i = 0; i < where->columns.count; i++) {
		sieve->rows.columns[i].selector = where->columns.items[i];
		sieve->rows.columns[i].is_joined = selects_several(&where->columns.items[i]);
	}
	return sieve;
}

void sieve_free(Sieve *sieve)
{
	evaluator_free(&sieve->evaluator);
	grid_free(&sieve->grid);
	free(sieve->rows.columns);
	bad_free(&sieve->faults);
	buffer_free(&sieve->failure);
	buffer_free(&sieve->rejects);
	free(sieve->bad);
	free(sieve);
}

static void read_column(Rows *rows, Cells *column, const Grid *grid)
{
	const Selector *selector = &column->selector;
	for (size_t row = 0; row < rows->count; row++) {
		const size_t width = rows->widths[row];
		const size_t field =
			selector->kind == SELECT_LAST ? width - 1 : selector->fields.first;
		column->cells[row] = column->is_joined ? rows->records[row]
		                     : field < width   ? grid_field(grid, row, field)
		                                       : (Span){0};
		rows->has_short_rows |= field >= width;
	}
}

static void read_rows(Sieve *sieve, Span lines)
{
	Rows *rows = &sieve->rows;
	if (lines.size > INT32_MAX)
		fail_data("--where cannot test a result of 2 GiB; test its count or distinct "
		          "instead");
	grid_index(&sieve->grid, lines, '\t');
	rows->count = sieve->grid.rows;
	rows->has_short_rows = false;
	for (size_t row = 0; row < rows->count; row++) {
		rows->records[row] = grid_line(&sieve->grid, row);
		rows->widths[row] = (uint32_t)grid_width(&sieve->grid, row);
	}
	for (size_t i = 0; i < rows->column_count; i++)
		read_column(rows, &rows->columns[i], &sieve->grid);
}

static size_t row_of(const Rows *rows, Span record)
{
	size_t low = 0;
	for (size_t end = rows->count; end - low > 1;) {
		const size_t middle = (low + end) / 2;
		*(rows->records[middle].data <= record.data ? &low : &end) = middle;
	}
	return low;
}

static void explain_failure(Sieve *sieve, const BadRecord *fault, size_t row)
{
	const size_t key_fields = sieve->where->plan->stage->key_fields;
	Buffer *to = &sieve->failure;
	buffer_add_text(to, "--where: ");
	if (key_fields > 0)
		buffer_format(to, "key '%s': ", excerpt(grid_key(&sieve->grid, row, key_fields)));
	if (sieve->faults.explanation.size > 0)
		buffer_add(to, buffer_span(&sieve->faults.explanation));
	else
		buffer_format(to, "the result has no field %zu; " SKIP_HINT, fault->field);
}

static void take_faults(Sieve *sieve, Sifted *sifted)
{
	BadRecords *faults = &sieve->faults;
	const bool skips = sieve->where->plan->stage->bad.skips;
	for (size_t i = 0; i < faults->count; i++) {
		const BadRecord *fault = &faults->items[i];
		const size_t row = row_of(&sieve->rows, fault->record);
		sifted->is_bad[row] = true;
		sieve->reasons[row] = fault->reason;
		if (!skips && sieve->failure.size == 0 && fault->record.data == faults->earliest)
			explain_failure(sieve, fault, row);
	}
	faults->count = 0;
}

void sieve_sift(Sieve *sieve, Span lines, Sifted *sifted)
{
	const Where *where = sieve->where;
	read_rows(sieve, lines);
	sieve->sifted += sieve->rows.count;
	evaluator_begin(&sieve->evaluator, &sieve->rows, &sieve->faults, &sifted->kept);
	for (size_t i = 0; i < where->count; i++)
		sieve->filtered +=
			evaluate_filter(&sieve->evaluator, where->tests[i].node, &sifted->kept);
	sifted->lines = sieve->rows.records;
	memset(sifted->is_bad, 0, sizeof sifted->is_bad);
	take_faults(sieve, sifted);
}

void sieve_reject(Sieve *sieve, size_t row, Span line)
{
	Buffer *rejects = &sieve->rejects;
	const uint64_t number = sieve->sifted - sieve->rows.count + row;
	for (; sieve->reject_lines < number; sieve->reject_lines++)
		buffer_add_byte(rejects, '\n');
	sieve->bad =
		grow(sieve->bad, &sieve->bad_capacity, sieve->bad_count + 1, sizeof(BadResult));
	sieve->bad[sieve->bad_count++] =
		(BadResult){sieve->reasons[row], {rejects->size, rejects->size + line.size}};
	buffer_add(rejects, line);
	buffer_add_byte(rejects, '\n');
	sieve->reject_lines++;
}

bool sieve_is_full(const Sieve *sieve)
{
	return sieve->rejects.size + sieve->bad_count * sizeof(BadRecord) >= LARGE_BLOCK;
}

static void settle_bad(Sieve *sieve, uint64_t results_before)
{
	const Stage *stage = sieve->where->plan->stage;
	Input results = {.name = "results"};
	const Block block = {buffer_span(&sieve->rejects), .input = &results,
	                     .before = results_before};
	for (const BadResult *bad = sieve->bad; bad < sieve->bad + sieve->bad_count; bad++)
		bad_add(&sieve->faults,
		        (BadRecord){bad->reason, .record = {block.text.data + bad->place.first,
		                                            bad->place.end - bad->place.first}});
	bad_settle(&sieve->faults, &block, &stage->bad, stage->tally);
	stage->tally->measures[BAD_GROUPS] += sieve->bad_count;
	buffer_release(&sieve->rejects);
}

void sieve_settle(Sieve *sieve, uint64_t *results)
{
	if (sieve->failure.size > 0)
		fail_data("%s", buffer_text(&sieve->failure));
	if (sieve->bad_count > 0)
		settle_bad(sieve, *results);
	sieve->where->plan->stage->tally->measures[FILTERED_GROUPS] += sieve->filtered;
	*results += sieve->sifted;
	sieve->sifted = sieve->filtered = sieve->reject_lines = 0;
	sieve->bad_count = 0;
}
