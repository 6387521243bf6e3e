/* Sends each record to its part, in parallel. Within a part, records keep their input order. */
#ifndef MR_PARTITION_ENGINE_H
#define MR_PARTITION_ENGINE_H

#include "base/sink.h"
#include "counters/tally.h"
#include "partition/files.h"
#include "partition/partitioner.h"

/* Either may be NULL. */
typedef struct {
	Sink *labelled; /* gets PART<tab>record */
	PartFiles *files;
} PartOutputs;

/* `tally` gets RECORDS_IN, and notes of how large the parts are. */
void partition_source(Partitioner *partitioner, Source *source, size_t threads, PartOutputs outputs,
                      Tally *tally);

#endif
