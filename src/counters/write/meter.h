/* Counts and traces what a stage emits. */
#ifndef MR_COUNTERS_WRITE_METER_H
#define MR_COUNTERS_WRITE_METER_H

#include "base/sink.h"
#include "counters/write/tally.h"

/* Adds what passes to a tally's RECORDS_OUT and BYTES_OUT. */
typedef struct {
	Sink sink;
	Sink *next;
	Tally *tally;
	bool traces;
} Meter;

Meter meter_new(Sink *next, Tally *tally, bool traces);

/* Prints "TOOL: VERB TEXT". Call only under --trace. */
void trace(const char *verb, Span text);
void trace_lines(const char *verb, Span lines);

#endif
