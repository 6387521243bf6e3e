/* One thread that turns signals into an orderly ending, and keeps time for periodic work. */
#ifndef MR_SYS_SIGNALS_H
#define MR_SYS_SIGNALS_H

#include "base/process.h"

/* Call first. Closed standard descriptors are plugged, so that no file takes their place. */
void signals_start(void);

/* Calls `tick` about once a second on that thread, under lock_exit. */
void every_second(void (*tick)(void));

#endif
