/* Hadoop's "aggregate" reducer: records are FUNCTION:ID<tab>VALUE, and results ID<tab>RESULT. */
#ifndef MR_HADOOP_AGGREGATE_H
#define MR_HADOOP_AGGREGATE_H

#include "aggregate/plan.h"

/* As plan_parse, but `list` may also be the word aggregate. */
void plan_parse_or_hadoop(Plan *plan, const Stage *stage, Span list);

#endif
