#include "map/stepper.h"

#include "base/message.h"
#include "expr/explain.h"
#include "input/hints.h"
#include "map/repeats.h"

#include <stdlib.h>

typedef struct {
	int64_t count;
	const char *first_record;
} ValueCount;

typedef struct StepState {
	Value room[BATCH_ROWS];
	int64_t held; /* --count-if */
	/* --count-by, in this block */
	Names values;
	ValueCount *counts;
	size_t capacity;
	/* --each */
	Repeater *repeater;
	Evaluator evaluator; /* for the repeats */
} StepState;

static void reject_row(const Step *step, const Evaluator *evaluator, size_t row)
{
	bad_add(evaluator->bad,
	        (BadRecord){.reason = step->counter.data, .record = evaluator->rows->records[row]});
	Buffer *explanation = bad_explanation(evaluator->bad);
	if (!explanation)
		return;
	if (step->item.name.data)
		buffer_format(explanation, "%s: ", excerpt(step->item.name));
	buffer_format(explanation, "'%s' does not hold", excerpt(step->item.source));
	explain_fields(explanation, step->node, evaluator->rows, row);
	buffer_add_text(explanation, "; " SKIP_HINT);
}

static void require(const Step *step, StepState *state, Evaluator *evaluator, Picks *picks)
{
	const Value *tests = evaluate(evaluator, step->node, picks, state->room);
	size_t kept = 0;
	for (size_t pick = 0; pick < picks->count; pick++) {
		const uint16_t row = picks->rows[pick];
		if (LIKELY(tests[row].truth == TRUTH_TRUE))
			picks->rows[kept++] = row;
		else
			reject_row(step, evaluator, row);
	}
	picks->count = kept;
}

static void count_if(const Step *step, StepState *state, Evaluator *evaluator, Picks *picks)
{
	const Value *tests = evaluate(evaluator, step->node, picks, state->room);
	for (size_t pick = 0; pick < picks->count; pick++)
		state->held += tests[picks->rows[pick]].truth == TRUTH_TRUE;
}

static void count_by(const Step *step, StepState *state, Evaluator *evaluator, Picks *picks)
{
	const Value *values = evaluate(evaluator, step->node, picks, state->room);
	state->counts = grow(state->counts, &state->capacity, state->values.count + picks->count,
	                     sizeof(ValueCount));
	for (size_t pick = 0; pick < picks->count; pick++) {
		const size_t row = picks->rows[pick], known = state->values.count;
		/* With so many, the block is sure to pass the limit. */
		if (known > MOST_COUNTERS)
			return;
		const Span text = values[row].text;
		const size_t value =
			names_add(&state->values, text.size > 0 ? text : span_of("(empty)"));
		if (value == known)
			state->counts[value] = (ValueCount){0, evaluator->rows->records[row].data};
		state->counts[value].count++;
	}
}

static void run_from(Stepper *stepper, size_t first, Evaluator *evaluator, const Rows *rows);

/* The steps after an --each run on batches of its repeats. */
static void repeat(Stepper *stepper, size_t index, Evaluator *evaluator, Picks *picks)
{
	const Step *step = &stepper->steps->items[index];
	StepState *state = &stepper->states[index];
	if (!state->repeater) {
		state->repeater = allocate(1, sizeof(Repeater));
		state->repeater->step = step;
		state->repeater->bad = stepper->bad;
		state->repeater->is_nested = evaluator != &stepper->evaluator;
	}
	const Value *texts = evaluate(evaluator, step->node, picks, state->room);
	repeater_begin(state->repeater, evaluator->rows, picks, texts);
	while (repeater_next(state->repeater))
		run_from(stepper, index + 1, &state->evaluator, &state->repeater->rows);
}

static void run_from(Stepper *stepper, size_t first, Evaluator *evaluator, const Rows *rows)
{
	Picks picks;
	evaluator->scope = stepper->scope;
	evaluator_begin(evaluator, rows, stepper->bad, &picks);
	for (size_t i = first; i < stepper->steps->count && picks.count > 0; i++) {
		const Step *step = &stepper->steps->items[i];
		switch (step->kind) {
		case STEP_WHERE:
			stepper->filtered += evaluate_filter(evaluator, step->node, &picks);
			break;
		case STEP_REQUIRE:
			require(step, &stepper->states[i], evaluator, &picks);
			break;
		case STEP_COUNT_IF:
			count_if(step, &stepper->states[i], evaluator, &picks);
			break;
		case STEP_COUNT_BY:
			count_by(step, &stepper->states[i], evaluator, &picks);
			break;
		case STEP_EACH:
			repeat(stepper, i, evaluator, &picks);
			return;
		}
	}
	if (picks.count > 0)
		stepper->deliver(stepper->context, evaluator, &picks);
}

void stepper_run(Stepper *stepper, const Rows *rows)
{
	if (!stepper->states && stepper->steps->count > 0)
		stepper->states = allocate(stepper->steps->count, sizeof(StepState));
	run_from(stepper, 0, &stepper->evaluator, rows);
}

/* The bad record at which the job is about to stop, or NULL. */
static const char *last_record(const BadRecords *bad, const BadPolicy *policy)
{
	const char *first = NULL;
	for (size_t i = 0; i < bad->count && !policy->skips; i++)
		if (!first || bad->items[i].record.data < first)
			first = bad->items[i].record.data;
	return first;
}

/* Values from after `last` are left out, so that they cannot pass the limit before it fails. */
static void settle_values(StepState *state, Span group, const char *last, Tally *tally)
{
	for (size_t i = 0; i < state->values.count; i++)
		if (!last || state->counts[i].first_record <= last)
			tally_count(tally, group, state->values.names[i], state->counts[i].count);
	names_free(&state->values);
}

void stepper_settle(Stepper *stepper, const BadPolicy *policy, Tally *tally)
{
	if (!stepper->states)
		return;
	const char *last = last_record(stepper->bad, policy);
	tally->measures[FILTERED_RECORDS] += stepper->filtered;
	stepper->filtered = 0;
	for (size_t i = 0; i < stepper->steps->count; i++) {
		const Step *step = &stepper->steps->items[i];
		StepState *state = &stepper->states[i];
		if (state->held > 0)
			tally_count(tally, step->group, step->counter, state->held);
		state->held = 0;
		settle_values(state, step->group, last, tally);
		if (state->repeater) {
			tally->measures[NO_ELEMENTS] += state->repeater->barren;
			state->repeater->barren = 0;
		}
	}
}

void stepper_free(Stepper *stepper)
{
	for (size_t i = 0; stepper->states && i < stepper->steps->count; i++) {
		StepState *state = &stepper->states[i];
		if (state->repeater)
			repeater_free(state->repeater);
		free(state->repeater);
		free(state->counts);
		evaluator_free(&state->evaluator);
	}
	free(stepper->states);
	evaluator_free(&stepper->evaluator);
}
