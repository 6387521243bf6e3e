/* Sends each record to its part, in parallel. Within a part, records keep their input order. */
#ifndef MR_PARTITION_ENGINE_H
#define MR_PARTITION_ENGINE_H

#include "base/sink.h"
#include "counters/write/tally.h"
#include "partition/files.h"
#include "partition/partitioner.h"
#include "partition/store.h"

/* Any pointer may be NULL. */
typedef struct {
	Sink *labelled; /* gets PART<tab>record */
	PartFiles *files;
	PartStore *store;
	const Names *keys; /* of the parts, if the partitioner finds them as it goes */
	bool removes_tags; /* the first field of each record */
} PartOutputs;

/* `tally` gets RECORDS_IN, and notes of how large the parts are. */
void partition_source(Partitioner *partitioner, Source *source, size_t threads, PartOutputs outputs,
                      Tally *tally);

#endif
