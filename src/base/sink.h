/* Where bytes go: a file, a spool, a program or the next stage. */
#ifndef MR_BASE_SINK_H
#define MR_BASE_SINK_H

#include "base/buffer.h"

/*
 * The first member of whatever implements it. One thread writes at a time. Stages write padded
 * spans of whole lines. Only a reducer's long results come in pieces, cut after the key and its
 * tab.
 */
typedef struct Sink {
	void (*write)(struct Sink *sink, Span bytes);
} Sink;

static inline void sink_write(Sink *sink, Span bytes)
{
	if (bytes.size > 0)
		sink->write(sink, bytes);
}

#endif
