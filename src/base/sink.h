/* Where bytes go: a file, a spool, a program or the next stage. */
#ifndef MR_BASE_SINK_H
#define MR_BASE_SINK_H

#include "base/buffer.h"
#include "base/thread.h"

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

/* One job's share of an output that jobs on several threads fill in order. */
typedef struct {
	Buffer buffer;
	Sink *sink; /* NULL keeps everything in the buffer */
	Turn *turn; /* NULL for a lone writer */
	uint64_t ticket;
} Lane;

/* Waits for the lane's turn and empties it. The turn stays the lane's. */
static inline void lane_flush(Lane *lane)
{
	if (lane->turn)
		turn_wait(lane->turn, lane->ticket);
	sink_write(lane->sink, buffer_span(&lane->buffer));
	lane->buffer.size = 0;
}

/* Call between lines, to bound the lane's memory. */
static inline void lane_relieve(Lane *lane)
{
	if (UNLIKELY(lane->buffer.size >= MIB) && lane->sink)
		lane_flush(lane);
}

static inline void lane_finish(Lane *lane)
{
	lane_flush(lane);
	if (lane->turn)
		turn_pass(lane->turn);
}

#endif
