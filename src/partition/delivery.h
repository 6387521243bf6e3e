/* Takes stored parts to their files, through a reduce task each if there is a pipeline. */
#ifndef MR_PARTITION_DELIVERY_H
#define MR_PARTITION_DELIVERY_H

#include "counters/write/report.h"
#include "job/stage.h"
#include "partition/directory.h"
#include "partition/store.h"

typedef struct {
	const PartStore *store;
	size_t part_count;
	const Names *keys;    /* of the parts, which then go in key order; or NULL */
	size_t key_width;     /* a reducer with fewer key fields is warned; may be 0 */
	Directory *directory; /* or NULL, for the pipelines to write to `out` */
	Sink *out;
	const Stage *stage;
	Report *report;
} Delivery;

void deliver_parts(Delivery delivery);

#endif
