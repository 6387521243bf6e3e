/* Aggregates under -N: the names of fields in their list, and the header of their results. */
#ifndef MR_AGGREGATE_NAMED_H
#define MR_AGGREGATE_NAMED_H

#include "aggregate/plan.h"

/* Fails with a usage error if no header could make `list` a list of aggregates. */
void check_named_list(Span list);
/* As plan_parse, where a name of the header may stand for a field's number. It must last. */
void plan_parse_named(Plan *plan, const Stage *stage, Span list, const Schema *header);

/* Adds the output's name in the header of the results: count, sum_amount, p95_ms. */
void add_result_name(Buffer *to, const Plan *plan, const Output *output);
/* Adds that header, with its LF: the names of the key, and then those of the outputs. */
void add_result_header(Buffer *to, const Plan *plan);

#endif
