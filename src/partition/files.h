/* A file for each part, filled by several threads, however few descriptors there are. */
#ifndef MR_PARTITION_FILES_H
#define MR_PARTITION_FILES_H

#include "partition/assign.h"
#include "partition/directory.h"

/* Makes the empty parts too. The partitioner must know its parts beforehand. */
void partition_to_files(const Stage *stage, Partitioner *partitioner, Source *source,
                        const Directory *directory);

#endif
