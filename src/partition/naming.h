/* The names of parts. They are a stored format: mr-partition(1) has the rules. */
#ifndef MR_PARTITION_NAMING_H
#define MR_PARTITION_NAMING_H

#include "base/names.h"

#define PART_NAME "part-%05zu"

/* A new string: the name of `keys->names[part]` or, if `keys` is NULL, of the number. */
char *part_name(const Names *keys, size_t part);

#endif
