/* Takes batches of rows through the steps, and hands on what they keep. */
#ifndef MR_MAP_STEPPER_H
#define MR_MAP_STEPPER_H

#include "expr/evaluate.h"
#include "map/steps.h"

/* One thread's. Zero-initialise all but the first five members. */
typedef struct {
	const Steps *steps;
	const Scope *scope;
	BadRecords *bad;
	/* Gets the picked rows of `evaluator->rows`, in input order. */
	void (*deliver)(void *context, Evaluator *evaluator, Picks *picks);
	void *context;

	Evaluator evaluator;
	struct StepState *states;
	size_t filtered;
} Stepper;

void stepper_run(Stepper *stepper, const Rows *rows);
/* Moves a block's counts to the tally. Call for blocks in input order, before bad_settle. */
void stepper_settle(Stepper *stepper, const BadPolicy *policy, Tally *tally);
void stepper_free(Stepper *stepper);

#endif
