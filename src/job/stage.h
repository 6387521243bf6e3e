/* What the options of every filter decide. It is constant once they are read, and passed down. */
#ifndef MR_JOB_STAGE_H
#define MR_JOB_STAGE_H

#include "base/sink.h"
#include "counters/write/matches.h"
#include "input/bad.h"

typedef enum {
	RECORDS_TO_LINES,   /* for a program to read */
	LINES_TO_RECORDS,   /* what a combiner prints */
	LINES_TO_RESULTS,   /* what a mapper or a reducer prints, which may end the job */
	RECORDS_TO_RESULTS, /* what aggregates print, which may end the job */
} Crossing;

/* Rewrites lines on their way to another sink. Zero-initialise it; free `lines`. */
typedef struct {
	Sink sink;
	const struct Wire *wire;
	Sink *next;
	Span separator;
	Buffer lines;
	bool is_mid_line;
} WireAdaptor;

/*
 * How records look between tools, to a user's program, and from the last stage of a job.
 * The first member of whatever implements it.
 */
typedef struct Wire {
	/* Returns the sink to write to, which is `next` itself if there is nothing to do. */
	Sink *(*adapt)(const struct Wire *wire, Crossing crossing, WireAdaptor *adaptor,
	               Sink *next);
	bool is_opaque;          /* a record is a key and any bytes, so never a partial record */
	bool ends_lines_at_crs;  /* in what a program prints */
	bool mutes_idle_reducer; /* what it prints and counts is dropped if it had no input */
} Wire;

static inline Sink *wire_adapt(const Wire *wire, Crossing crossing, WireAdaptor *adaptor,
                               Sink *next)
{
	return wire->adapt ? wire->adapt(wire, crossing, adaptor, next) : next;
}

/* Records are lines of TSV everywhere. */
static const Wire plain_wire = {0};

enum { STATUS_COUNT = 256 };

typedef struct {
	size_t key_fields;
	bool has_names; /* -N */
	bool traces;
	BadPolicy bad;
	CountRules counts;
	Tally *tally; /* gets what the stage counts */
	const Wire *wire;
	const char *pipeline; /* -x, or NULL */
	size_t retries;
	bool is_ok_status[STATUS_COUNT]; /* of -e, besides 0 */
} Stage;

#endif
