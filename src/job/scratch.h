/*
 * The private directory through which the tools inside a tool's programs reach it. Nothing that a
 * program prints can stand in for this. Threads may call these at once.
 */
#ifndef MR_JOB_SCRATCH_H
#define MR_JOB_SCRATCH_H

#include "sys/child.h"

/* Sets MR_WARNED, and MR_REJECTS to a fresh path, which is returned as a new string. */
char *set_scratch_variables(Variables *variables);

#endif
