/* Warnings about input that reads without an error but is likely misread. Each is given once. */
#ifndef MR_MAP_DOUBTS_H
#define MR_MAP_DOUBTS_H

#include "record/block.h"

/* Acts on a file's first block only. `picks_fields`: whether the mapper cares about tabs. */
void doubt_separator(const Block *raw, bool picks_fields);

#endif
