#include "format/pass.h"

#include "aggregate/partial.h"
#include "base/message.h"
#include "counters/write/meter.h"
#include "input/hints.h"
#include "parallel/lane.h"
#include "sys/limits.h"

#include <stdlib.h>

typedef struct {
	Printer printer;
	Lane lane;
	BadRecords bad;
	uint64_t empty_lines;
	char apart[CACHE_GAP];
} Worker;

typedef struct {
	const Intake *intake;
	Worker *workers;
	Turn turn;
	Tally *counted;
} Pass;

void printer_load(Printer *printer, Span lines)
{
	printer->grid.rows = 0;
	if (lines.size > 0)
		grid_index(&printer->grid, lines, '\t');
	printer->mark = lines.data;
}

void printer_free(Printer *printer)
{
	grid_free(&printer->grid);
	buffer_free(&printer->unescaped);
	buffer_free(&printer->shown);
	buffer_free(&printer->marked_up);
}

static void add_misshapen(const Intake *intake, const Grid *grid, size_t row, BadRecords *bad)
{
	const size_t width = grid_width(grid, row);
	const Span record = grid_line(grid, row);
	const bool is_short = width < intake->width;
	bad_add(bad,
	        (BadRecord){is_short ? MISSING_FIELD : EXTRA_FIELD, record, .field = width + 1});
	/* The usual message can tell a line of another format. */
	Buffer *why = width > 1 ? bad_explanation(bad) : NULL;
	if (!why)
		return;
	buffer_format(why, "%zu fields in '%s', but ", width, excerpt(record));
	if (intake->plan->pivots)
		buffer_format(why, PIVOT_WIDTH_HINT, intake->width, intake->plan->labels);
	else
		buffer_format(why, "the header has %zu; " SKIP_HINT, intake->width);
}

static bool admits(const Intake *intake, Worker *worker, size_t row)
{
	const Grid *grid = &worker->printer.grid;
	const Style *style = intake->plan->style;
	if ((intake->width > 1 || style->needs_value) && grid_line(grid, row).size == 0) {
		worker->empty_lines++;
		return false;
	}
	if (intake->width > 0 && grid_width(grid, row) != intake->width) {
		add_misshapen(intake, grid, row, &worker->bad);
		return false;
	}
	return !style->accepts || style->accepts(grid, row, &worker->bad);
}

static void settle(const Stage *stage, Worker *worker, const Block *block)
{
	refuse_partials(stage, block, REDUCE_FIRST);
	stage->tally->measures[RECORDS_IN] += block->lines;
	stage->tally->measures[EMPTY_LINES] += worker->empty_lines;
	worker->empty_lines = 0;
	bad_settle(&worker->bad, block, &stage->bad, stage->tally);
}

static void print_block(void *context, size_t index, const Block *block)
{
	Pass *pass = context;
	const Intake *intake = pass->intake;
	Worker *worker = &pass->workers[index];
	Printer *printer = &worker->printer;
	uint64_t rows = 0;
	if (intake && intake->stage->traces)
		trace_lines("take", block->text);
	worker->lane.ticket = block->number;
	printer_load(printer, block->text);
	for (size_t row = 0; row < printer->grid.rows; row++) {
		if (intake && !admits(intake, worker, row))
			continue;
		printer->plan->style->print_row(printer, row);
		lane_relieve(&worker->lane);
		rows++;
	}
	turn_wait(&pass->turn, block->number);
	if (intake)
		settle(intake->stage, worker, block);
	if (pass->counted)
		pass->counted->measures[RECORDS_OUT] += rows;
	lane_finish(&worker->lane);
}

uint64_t print_records(Source *source, const Intake *intake, Printer model, Tally *counted,
                       Sink *out)
{
	const size_t threads = thread_count();
	Pass pass = {intake, allocate(threads, sizeof(Worker)), TURN_INIT, counted};
	for (Worker *worker = pass.workers; worker < pass.workers + threads; worker++) {
		worker->lane = (Lane){.sink = out, .turn = &pass.turn};
		worker->printer = model;
		worker->printer.out = &worker->lane.buffer;
	}
	for_each_block(source, threads, print_block, &pass);
	uint64_t altered = 0;
	for (Worker *worker = pass.workers; worker < pass.workers + threads; worker++) {
		altered += worker->printer.altered;
		printer_free(&worker->printer);
		buffer_free(&worker->lane.buffer);
		bad_free(&worker->bad);
	}
	free(pass.workers);
	return altered;
}
