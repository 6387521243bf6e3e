/* The counters that the tools keep themselves, under Hadoop's names and in its order. */
#ifndef MR_COUNTERS_WRITE_BUILTIN_H
#define MR_COUNTERS_WRITE_BUILTIN_H

#include "counters/write/tally.h"

#define FILE_SYSTEM_GROUP "File System Counters"
#define JOB_GROUP "Job Counters"
#define FRAMEWORK_GROUP "Map-Reduce Framework"
#define INPUT_FORMAT_GROUP "File Input Format Counters"
#define OUTPUT_FORMAT_GROUP "File Output Format Counters"
#define JOIN_GROUP "Join"
#define BAD_GROUP "Bad Records"
#define SKIPPED_GROUP "Skipped Input"

typedef enum {
	ROLE_MAP = 1,
	ROLE_COMBINE = 2,
	ROLE_PARTITION = 4,
	ROLE_SORT = 8,
	ROLE_REDUCE = 16,
	ROLE_JOIN = 32,
	ROLE_FORMAT = 64,
	ANY_ROLE = 127,
} Role;

/* Where a value comes from, if not from a Measure. */
enum {
	FROM_FILE_READS = MEASURE_COUNT,
	FROM_FILE_WRITES,
	FROM_CPU_TIME,
	FROM_MEMORY,
	FROM_PEAK_MEMORY, /* totals take the largest */
	FROM_LAUNCH,
	FROM_FAILURE, /* worked out by readers, from the state of what was launched */
};

typedef struct {
	const char *group;
	const char *name;
	const char *constant; /* Hadoop's name for it in code */
	unsigned roles;
	unsigned source;
} Builtin;

/* Ends with a NULL group. */
extern const Builtin builtins[];

/* NULL for a user's counter. */
const Builtin *builtin_named(Span group, Span name);

/* Why records are bad: the counters of BAD_GROUP. */
#define MISSING_FIELD "Missing field"
#define NOT_A_NUMBER "Not a number"
#define LONG_NUMBER "Number too long"
#define BROKEN_QUOTING "Broken quoting"
#define BROKEN_JSON "Broken JSON"
#define BROKEN_LOGFMT "Broken logfmt"
#define NOT_AN_ARRAY "Not an array"
#define EXTRA_FIELD "Extra field"
#define NO_MATCH "No match"
#define UNKNOWN_FUNCTION "Unknown function"
#define NOT_A_TRUTH "Not true or false"
#define DIVISION_BY_ZERO "Division by zero"
#define LONG_TEXT "Text too long"
#define NOT_A_TIME "Not a time"
#define BAD_ARGUMENT "Bad argument"

/* All of those, and then NULL. */
extern const char *const bad_reasons[];

#endif
