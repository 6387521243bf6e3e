/*
 * Measures the CPU time that more cores would not share. Only with -DMR_MEASURE_SERIAL: then a tool
 * ends by appending its name, its serial seconds and all its seconds to the file $MR_SERIAL, with
 * tabs between, and the same for each place that has a part in them to $MR_SERIAL_PLACES.
 *
 * Serial time is the first thread's outside run_jobs, or in one with a single thread, and any
 * thread's while it holds a Turn. Turns that one line of the source waits for, such as those of
 * shards, are held side by side, so only the busiest of them counts. Mutexes are not measured.
 */
#ifndef MR_PARALLEL_SERIAL_H
#define MR_PARALLEL_SERIAL_H

#include "base/span.h"

#ifdef MR_MEASURE_SERIAL
#define MEASURE(call) call
#else
#define MEASURE(call) (void)0
#endif

/* Around a thread's share of jobs. */
void serial_enter_jobs(bool is_shared);
void serial_leave_jobs(bool is_shared);
void serial_hold(const void *turn, const char *file, int line);
void serial_release(const void *turn);

#endif
