/* What Linux's control groups, such as a container's, allow the process; else SIZE_MAX. */
#ifndef MR_SYS_CGROUP_H
#define MR_SYS_CGROUP_H

#include "base/span.h"

/* `root` stands before /proc and /sys, and is empty but in tests. */
size_t cgroup_memory(const char *root);
/* The CPU quota, rounded up. */
size_t cgroup_cores(const char *root);

#endif
