/* The variables by which Hadoop tells a program which task it is, under new and old names. */
#ifndef MR_JOB_VARIABLES_H
#define MR_JOB_VARIABLES_H

#include "counters/write/builtin.h"
#include "sys/child.h"

/* `role` is ROLE_MAP or ROLE_REDUCE. `count` is the number of such tasks, or 0 if not known. */
void set_task_variables(Variables *variables, Role role, size_t number, size_t attempt,
                        size_t count);
/* For a program that is a whole stage: task 0 of 1, unless the tool is itself inside a task. */
void set_stage_variables(Variables *variables, Role role);
/* The split of a map task. `path` is "-" for stdin; `length` is UINT64_MAX if not known. */
void set_split_variables(Variables *variables, const char *path, uint64_t start, uint64_t length);

#endif
