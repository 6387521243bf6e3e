/* Hadoop's "aggregate" reducer: records are FUNCTION:ID<tab>VALUE, and results ID<tab>RESULT. */
#ifndef MR_HADOOP_AGGREGATE_H
#define MR_HADOOP_AGGREGATE_H

#include "aggregate/plan.h"

/* As plan_parse if `list` is the word aggregate; otherwise returns false. */
bool plan_hadoop_aggregate(Plan *plan, const Stage *stage, Span list);

#endif
