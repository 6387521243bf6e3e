/* A join from end to end: load the table, look the records up, and account for both. */
#ifndef MR_JOIN_JOIN_H
#define MR_JOIN_JOIN_H

#include "input/reader.h"
#include "join/plan.h"

/* The plan is resolved. The output is in the records' order, whatever the threads and memory. */
void join_inputs(const JoinPlan *plan, InputsReader *table, InputsReader *records, Sink *out);

#endif
