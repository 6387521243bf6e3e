#include "group/external.h"

#include "aggregate/partial.h"
#include "base/message.h"
#include "counters/write/meter.h"
#include "group/adjacent.h"
#include "job/program.h"
#include "job/variables.h"
#include "sort/sorter.h"

#include <stdlib.h>

/* A program, and what follows the groups that it is given. */
#define PROGRAM_ADVICE "a program cannot read; use the same aggregates here, or mr-combine -e"

typedef struct {
	Sink sink;
	const Stage *stage;
	Program program;
	Sink *in; /* leads to the program */
	WireAdaptor joiner, cutter;
	Grid grid;
	uint32_t *rows; /* 0, 1, 2... */
	size_t row_capacity;
	Stretches stretches;
	History history;
} Consumer;

typedef struct {
	Source source;
	Source *blocks;
	const Stage *stage;
	const char *command;
	Sink *out;
} Combiner;

static void trace_groups(const Consumer *consumer, bool carries_on)
{
	const Stretches *stretches = &consumer->stretches;
	for (size_t i = 0; i < stretches->count; i++) {
		if (i > 0 || !carries_on)
			trace("group", stretch_key(stretches, i));
		for (size_t row = stretches->starts[i]; row < stretches->starts[i + 1]; row++)
			trace("take", grid_line(&consumer->grid, row));
	}
}

static void give_block(Consumer *consumer, const Block *block)
{
	const size_t numbered = consumer->row_capacity;
	grid_index(&consumer->grid, block->text, '\t');
	consumer->rows = grow(consumer->rows, &consumer->row_capacity, consumer->grid.rows,
	                      sizeof(uint32_t));
	for (size_t row = numbered; row < consumer->row_capacity; row++)
		consumer->rows[row] = (uint32_t)row;
	stretches_find(&consumer->stretches, &consumer->grid, consumer->rows, consumer->grid.rows);
	const bool carries_on = history_add(&consumer->history, &consumer->stretches, block);
	if (consumer->stage->traces)
		trace_groups(consumer, carries_on);
	sink_write(consumer->in, block->text);
}

static void give_lines(Sink *sink, Span lines)
{
	give_block((Consumer *)sink, &(Block){.text = lines});
}

static void start(Consumer *consumer, const Stage *stage, const char *command, Role role, Sink *out)
{
	Variables variables = {0};
	*consumer = (Consumer){.sink = {give_lines}, .stage = stage, .stretches.stage = stage};
	consumer->in = wire_adapt(stage->wire, RECORDS_TO_LINES, &consumer->joiner,
	                          &consumer->program.sink);
	out = wire_adapt(stage->wire, role == ROLE_REDUCE ? LINES_TO_RESULTS : LINES_TO_RECORDS,
	                 &consumer->cutter, out);
	set_stage_variables(&variables, role);
	if (role != ROLE_REDUCE)
		variables_set(&variables, "MR_COMBINES", "1");
	program_start(&consumer->program, stage, command, false, &variables, out,
	              (Reporter){consumer->stage->tally, consumer->stage->bad.rejects});
	variables_free(&variables);
}

static void finish(Consumer *consumer, const char *kind)
{
	const char *failure = program_finish(&consumer->program);
	if (failure && environment("mapreduce_task_id"))
		fail_data("the %s of %s: %s", kind, environment("mapreduce_task_id"), failure);
	if (failure)
		fail_data("the %s: %s", kind, failure);
	history_free(&consumer->history);
	stretches_free(&consumer->stretches);
	grid_free(&consumer->grid);
	free(consumer->rows);
	buffer_free(&consumer->joiner.lines);
	buffer_free(&consumer->cutter.lines);
}

static void discard(Sink *sink, Span lines)
{
	(void)sink;
	(void)lines;
}

/* Hadoop ignores what a reducer with no input prints and counts. None of it has been read yet. */
static void finish_reducer(Consumer *consumer)
{
	static Sink nowhere = {discard};
	static Tally ignored;
	if (consumer->stage->wire->mutes_idle_reducer &&
	    consumer->stage->tally->measures[RECORDS_IN] == 0) {
		consumer->program.out = &nowhere;
		consumer->program.reporter.tally = &ignored;
	}
	finish(consumer, "reducer");
}

void reduce_with_program(const Stage *stage, const char *command, bool checks, Source *source,
                         Sink *out)
{
	Consumer consumer;
	Block block = {0};
	start(&consumer, stage, command, ROLE_REDUCE, out);
	consumer.history.memory = checks ? memory_budget() : 0;
	while (!program_has_failed(&consumer.program) && source->next(source, &block)) {
		refuse_partials(stage, &block, PROGRAM_ADVICE);
		stage->tally->measures[RECORDS_IN] += block.lines;
		give_block(&consumer, &block);
	}
	buffer_free(&block.store);
	finish_reducer(&consumer);
}

static void combine_buffer(void *context, Sorter *sorter)
{
	const Combiner *combiner = context;
	Consumer consumer;
	start(&consumer, combiner->stage, combiner->command, ROLE_MAP, combiner->out);
	sorter_drain(sorter, combiner->stage->traces ? &consumer.sink : consumer.in);
	finish(&consumer, "combiner");
}

static bool next_without_partials(Source *source, Block *block)
{
	const Combiner *combiner = (Combiner *)source;
	if (!combiner->blocks->next(combiner->blocks, block))
		return false;
	refuse_partials(combiner->stage, block, PROGRAM_ADVICE);
	return true;
}

void sort_and_reduce_with_program(const Stage *stage, const char *command, Source *source,
                                  Sink *out)
{
	Combiner screened = {
		.source = {.next = next_without_partials}, .stage = stage, .blocks = source};
	Sorter *sorter = sorter_new(by_key(stage), memory_budget());
	Consumer consumer;
	sorter_read(sorter, &screened.source);
	start(&consumer, stage, command, ROLE_REDUCE, out);
	sorter_drain(sorter, &consumer.sink);
	finish_reducer(&consumer);
	sorter_free(sorter);
}

void combine_with_program(const Stage *stage, const char *command, Source *source, Sink *out)
{
	Combiner combiner = {{.next = next_without_partials}, source, stage, command, out};
	Sorter *sorter = sorter_new(by_key(stage), memory_budget());
	sorter_never_spill(sorter, combine_buffer, &combiner);
	sorter_read(sorter, &combiner.source);
	if (!sorter_is_empty(sorter))
		combine_buffer(&combiner, sorter);
	sorter_free(sorter);
}
