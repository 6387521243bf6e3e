#include "counters/read/chart.h"

#include "counters/read/lineup.h"

#include <stdlib.h>

static void add_part(Step *step, Span name, uint64_t records)
{
	const size_t known = step->part_names.count, number = names_add(&step->part_names, name);
	if (number == known) {
		step->part_records =
			grow(step->part_records, &step->part_capacity, known + 1, sizeof(uint64_t));
		step->part_records[number] = 0;
	}
	step->part_records[number] += records;
}

static void add_parts(Step *step, const Entry *stage)
{
	const uint64_t count = entry_count(stage, "parts");
	const Span mark = span_of("note\tpart ");
	for (Span rest = stage->body; count > 0 && rest.size > 0;) {
		Span line = span_cut(&rest, '\n');
		if (!span_starts_with(line, mark))
			continue;
		line = span_after(line, mark.size);
		const Span name = span_cut(&line, '\t');
		int64_t records;
		if (span_to_integer(span_cut(&line, '\t'), &records) && records >= 0)
			add_part(step, name, (uint64_t)records);
	}
	step->part_count = count > step->part_count ? count : step->part_count;
	if (step->part_count < step->part_names.count)
		step->part_count = step->part_names.count;
}

static void add_stage(Step *step, const Entry *stage)
{
	step->name = stage->name;
	step->in += entry_count(stage, "in");
	step->out += entry_count(stage, "out");
	step->bad += entry_count(stage, "bad");
	step->empty += entry_count(stage, "empty");
	step->spilled += entry_count(stage, "spilled");
	step->states[stage->verdict == VERDICT_STOPPED ? STATE_PIPE : stage->state]++;
	add_parts(step, stage);
}

static void append(Pipelines *list, Pipeline *pipeline)
{
	*(list->last ? &list->last->next : &list->first) = pipeline;
	list->last = pipeline;
}

/* The pipeline in `list` with the same stages as the one that starts at `node`. */
static Pipeline *pipeline_like(Chart *chart, Pipelines *list, const Node *node)
{
	static Buffer shape;
	shape.size = 0;
	buffer_add_count(&shape, (uintptr_t)list);
	size_t count = 0;
	for (; node; node = node->after, count++) {
		buffer_add_byte(&shape, '\t');
		buffer_add(&shape, node->entry->name);
	}
	const size_t known = chart->shapes.count;
	const size_t number = names_add(&chart->shapes, buffer_span(&shape));
	if (number == known) {
		Pipeline *pipeline = allocate(1, sizeof(Pipeline) + count * sizeof(Step));
		pipeline->step_count = count;
		append(list, pipeline);
		chart->pipelines =
			grow(chart->pipelines, &chart->capacity, known + 1, sizeof(Pipeline *));
		chart->pipelines[number] = pipeline;
	}
	return chart->pipelines[number];
}

/* Attempts get no row: their stages join those of their siblings. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_NESTING */
static void add_siblings(Chart *chart, Pipelines *list, const Node *node, size_t depth)
{
	for (; node && depth < DEEPEST_NESTING; node = node->next) {
		if (node->entry->verdict == VERDICT_REPLACED || node->before)
			continue;
		if (node->entry->kind != KIND_STAGE) {
			add_siblings(chart, list, node->child, depth + 1);
			continue;
		}
		Pipeline *pipeline = pipeline_like(chart, list, node);
		pipeline->copies++;
		Step *step = pipeline->steps;
		for (const Node *stage = node; stage; stage = stage->after, step++) {
			add_stage(step, stage->entry);
			add_siblings(chart, &step->nested, stage->child, depth + 1);
		}
	}
}

Chart chart_of(const Ledger *ledger)
{
	Chart chart = {0};
	Node *root = outline_of(ledger);
	line_up(root, ledger);
	add_siblings(&chart, &chart.outermost, root->child, 0);
	free(root);
	return chart;
}

void chart_free(Chart *chart)
{
	for (size_t i = 0; i < chart->shapes.count; i++) {
		Pipeline *pipeline = chart->pipelines[i];
		for (size_t j = 0; j < pipeline->step_count; j++) {
			names_free(&pipeline->steps[j].part_names);
			free(pipeline->steps[j].part_records);
		}
		free(pipeline);
	}
	free(chart->pipelines);
	names_free(&chart->shapes);
}
