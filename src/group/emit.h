/* Writing a finished group. */
#ifndef MR_GROUP_EMIT_H
#define MR_GROUP_EMIT_H

#include "aggregate/partial.h"
#include "parallel/lane.h"

/* One thread's. Zero-initialise it. */
typedef struct {
	Lane lane;
	PartialWriter partials;
	Buffer scratch;
	bool wrote_plain;
} Emitter;

/* The key, which is padded, and the results. `spilled` is NULL, or has a spool for each slot. */
void emit_results(Emitter *emitter, const Plan *plan, Span key, const char *states,
                  const Spool *spilled);
/* Under --trace, shows the group and its records. */
void trace_group(Span key, const char *states);
void emitter_free(Emitter *emitter);

#endif
