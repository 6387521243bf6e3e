/* One thread that turns signals into an orderly ending, and keeps time for periodic work. */
#ifndef MR_SYS_SIGNALS_H
#define MR_SYS_SIGNALS_H

#include <stdint.h>

/* Call first. Closed standard descriptors are plugged, so that no file takes their place. */
void signals_start(void);

/* Calls `tick` about once a second on the watching thread, under lock_exit. */
void every_second(void (*tick)(void));

/* Milliseconds since 1970. */
int64_t clock_ms(void);

#endif
