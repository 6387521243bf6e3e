/* Works out a checked expression for a batch of rows, one operator at a time. */
#ifndef MR_EXPR_EVALUATE_H
#define MR_EXPR_EVALUATE_H

#include "expr/batch.h"

/* Starts a batch, and picks all its rows. Its picks may then only shrink. */
void evaluator_begin(Evaluator *evaluator, const Rows *rows, BadRecords *bad, Picks *picks);
/*
 * Returns a value at the place of each picked row, which lasts for the batch if `room` does.
 * A row that has none is added to the bad records, and removed from the picks.
 */
const Value *evaluate(Evaluator *evaluator, const Node *node, Picks *picks, Value room[BATCH_ROWS]);
/* Keeps the picks for which a test holds; returns for how many sound rows it did not. */
size_t evaluate_filter(Evaluator *evaluator, const Node *test, Picks *picks);
void evaluator_free(Evaluator *evaluator);

#endif
