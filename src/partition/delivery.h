/*
 * Parts that are kept until the input ends, and then go to their files, or through a reduce task
 * each if the stage has a pipeline. Parts that have keys go in key order.
 */
#ifndef MR_PARTITION_DELIVERY_H
#define MR_PARTITION_DELIVERY_H

#include "counters/write/report.h"
#include "partition/directory.h"
#include "partition/partition.h"

typedef struct {
	const Stage *stage;
	Report *report;       /* the stage's */
	size_t key_width;     /* a reducer with fewer key fields is warned; may be 0 */
	Directory *directory; /* or NULL, for the pipelines to write to `out` */
	Sink *out;
} Delivery;

void partition_and_deliver(Delivery delivery, Partitioner *partitioner, Source *source);

#endif
