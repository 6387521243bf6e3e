/* Sends each record to its part, in parallel. Within a part, records keep their input order. */
#ifndef MR_PARTITION_ASSIGN_H
#define MR_PARTITION_ASSIGN_H

#include "job/stage.h"
#include "partition/directory.h"
#include "partition/partitioner.h"

/* Where records go: files, or a store. The first member of whatever implements it. */
typedef struct Parts {
	/* Adds each row to `parts[row]`. Every block comes; its number gives its turn. */
	void (*add)(struct Parts *self, size_t worker, const Block *block, const Grid *grid,
	            const uint32_t *parts);
} Parts;

/*
 * Fills `parts` or, if that is NULL, writes PART<tab>record to `labelled`. The stage's tally gets
 * the records read, those put in `parts`, and notes of how large the parts are. Returns the number
 * of parts.
 */
size_t assign_parts(const Stage *stage, Partitioner *partitioner, Source *source, Parts *parts,
                    Sink *labelled);

/* Fills a file for each part, the empty ones too. The partitioner must know its parts beforehand.
 */
void partition_to_files(const Stage *stage, Partitioner *partitioner, Source *source,
                        const Directory *directory, Span header);

#endif
