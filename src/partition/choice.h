/* The options that choose a partitioner. Call the functions in this order. */
#ifndef MR_PARTITION_CHOICE_H
#define MR_PARTITION_CHOICE_H

#include "base/options.h"
#include "partition/partitioner.h"

extern const OptionSet choice_options;

/* Before the options are read. */
void choice_begin(void);
/*
 * Checks the usage and returns the number of parts, or 0 if none was given. `rival` is the option,
 * if any, by which the caller chooses parts itself; only -p may then be given.
 */
size_t choice_check(const char *rival);
/* Whether the parts are those of --rule. */
bool choice_has_rules(void);
/* The last field that is known to have a say in a record's part. */
size_t choice_key_width(void);
/* Whether -k leaves the first field out. */
bool choice_skips_first_field(void);
/* Not with a rival. It may read all of `*source`, and put one with the same records in its place.
 */
Partitioner *choice_partitioner(Source **source);

#endif
