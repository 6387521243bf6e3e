/* The whole of mr-partition's work: from records to labelled lines, files or reduce tasks. */
#ifndef MR_PARTITION_PARTITION_H
#define MR_PARTITION_PARTITION_H

#include "counters/write/report.h"
#include "job/stage.h"
#include "partition/directory.h"
#include "partition/partitioner.h"

typedef struct {
	const Stage *stage; /* if it has a pipeline, each part goes through a task */
	Report *report;     /* the stage's */
	Partitioner *partitioner;
	size_t key_width;     /* a reducer with fewer key fields is warned; may be 0 */
	Directory *directory; /* begun, for the caller to publish; or NULL, to write to `out` */
	Sink *out;
	Span header; /* that each file or task starts with; empty without -N */
} PartitionJob;

/* Parts go in the order of their keys, if they have any, or else of their numbers. */
void partition(const PartitionJob *job, Source *source);

#endif
