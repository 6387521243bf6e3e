/* The options that say how mr-map's input is written. They set `dialect`. */
#ifndef MR_MAP_DIALECT_H
#define MR_MAP_DIALECT_H

#include "base/options.h"

extern const OptionSet dialect_options;

/* Call once the options are read; fails if they contradict each other. */
void dialect_settle(void);

#endif
