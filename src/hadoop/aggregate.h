/* Hadoop's "aggregate" reducer: records are FUNCTION:ID<tab>VALUE, and results ID<tab>RESULT. */
#ifndef MR_HADOOP_AGGREGATE_H
#define MR_HADOOP_AGGREGATE_H

#include "aggregate/aggregate.h"
#include "input/bad.h"

/* It reads whole records, which hadoop_check has passed. */
extern const Aggregate hadoop_aggregate;

/* False, with the reason and value in `bad`, if the record is a bad one. */
bool hadoop_check(Span record, Arena *arena, BadRecord *bad);

#endif
