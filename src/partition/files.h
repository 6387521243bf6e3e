/* A file for each part, filled by several threads, however few descriptors there are. */
#ifndef MR_PARTITION_FILES_H
#define MR_PARTITION_FILES_H

#include "counters/write/tally.h"
#include "field/grid.h"
#include "input/block.h"
#include "partition/directory.h"

typedef struct PartFiles PartFiles;

/* `tally` gets RECORDS_OUT and BYTES_OUT. */
PartFiles *part_files_new(const Directory *directory, size_t part_count, size_t threads,
                          Tally *tally);
/* Adds each row to `parts[row]`. Every block must come, for their numbers keep them in order. */
void part_files_add(PartFiles *files, size_t worker, const Block *block, const Grid *grid,
                    const uint32_t *parts);
uint64_t part_files_records(const PartFiles *files, size_t part);
/* Writes what is left, makes the empty parts, and frees it. */
void part_files_close(PartFiles *files);

#endif
