#include "counters/write/builtin.h"

const Builtin builtins[] = {
	{FILE_SYSTEM_GROUP, "FILE: Number of bytes read", "FILE_BYTES_READ", ANY_ROLE,
         FROM_FILE_READS},
	{FILE_SYSTEM_GROUP, "FILE: Number of bytes written", "FILE_BYTES_WRITTEN", ANY_ROLE,
         FROM_FILE_WRITES},
	{JOB_GROUP, "Failed map tasks", "NUM_FAILED_MAPS", ROLE_MAP, FROM_FAILURE},
	{JOB_GROUP, "Failed reduce tasks", "NUM_FAILED_REDUCES", ROLE_REDUCE, FROM_FAILURE},
	{JOB_GROUP, "Launched map tasks", "TOTAL_LAUNCHED_MAPS", ROLE_MAP, FROM_LAUNCH},
	{JOB_GROUP, "Launched reduce tasks", "TOTAL_LAUNCHED_REDUCES", ROLE_REDUCE, FROM_LAUNCH},
	{FRAMEWORK_GROUP, "Map input records", "MAP_INPUT_RECORDS", ROLE_MAP, RECORDS_IN},
	{FRAMEWORK_GROUP, "Map output records", "MAP_OUTPUT_RECORDS", ROLE_MAP, RECORDS_OUT},
	{FRAMEWORK_GROUP, "Map output bytes", "MAP_OUTPUT_BYTES", ROLE_MAP, BYTES_OUT},
	{FRAMEWORK_GROUP, "Combine input records", "COMBINE_INPUT_RECORDS", ROLE_COMBINE,
         RECORDS_IN},
	{FRAMEWORK_GROUP, "Combine output records", "COMBINE_OUTPUT_RECORDS", ROLE_COMBINE,
         RECORDS_OUT},
	{FRAMEWORK_GROUP, "Reduce input groups", "REDUCE_INPUT_GROUPS", ROLE_REDUCE, GROUPS_IN},
	{FRAMEWORK_GROUP, "Reduce shuffle bytes", "REDUCE_SHUFFLE_BYTES", ROLE_REDUCE, BYTES_IN},
	{FRAMEWORK_GROUP, "Reduce input records", "REDUCE_INPUT_RECORDS", ROLE_REDUCE, RECORDS_IN},
	{FRAMEWORK_GROUP, "Reduce output records", "REDUCE_OUTPUT_RECORDS", ROLE_REDUCE,
         RECORDS_OUT},
	{FRAMEWORK_GROUP, "Spilled Records", "SPILLED_RECORDS", ANY_ROLE, SPILLED_RECORDS},
	{FRAMEWORK_GROUP, "CPU time spent (ms)", "CPU_MILLISECONDS", ANY_ROLE, FROM_CPU_TIME},
	{FRAMEWORK_GROUP, "Physical memory (bytes) snapshot", "PHYSICAL_MEMORY_BYTES", ANY_ROLE,
         FROM_MEMORY},
	{FRAMEWORK_GROUP, "Peak Map Physical memory (bytes)", "MAP_PHYSICAL_MEMORY_BYTES_MAX",
         ROLE_MAP | ROLE_COMBINE, FROM_PEAK_MEMORY},
	{FRAMEWORK_GROUP, "Peak Reduce Physical memory (bytes)", "REDUCE_PHYSICAL_MEMORY_BYTES_MAX",
         ROLE_SORT | ROLE_REDUCE, FROM_PEAK_MEMORY},
	{SKIPPED_GROUP, "Comment lines", "COMMENT_LINES", ROLE_MAP, COMMENT_LINES},
	{SKIPPED_GROUP, "Empty lines", "EMPTY_LINES", ANY_ROLE, EMPTY_LINES},
	{SKIPPED_GROUP, "Filtered groups", "FILTERED_GROUPS", ROLE_REDUCE, FILTERED_GROUPS},
	{SKIPPED_GROUP, "Filtered records", "FILTERED_RECORDS", ANY_ROLE, FILTERED_RECORDS},
	{SKIPPED_GROUP, "Header lines", "HEADER_LINES", ROLE_MAP, HEADER_LINES},
	{SKIPPED_GROUP, "Missing values", "MISSING_VALUES", ANY_ROLE, MISSING_VALUES},
	{SKIPPED_GROUP, "No elements", "NO_ELEMENTS", ANY_ROLE, NO_ELEMENTS},
	{INPUT_FORMAT_GROUP, "Bytes Read", "BYTES_READ", ROLE_MAP, BYTES_IN},
	{OUTPUT_FORMAT_GROUP, "Bytes Written", "BYTES_WRITTEN", ROLE_REDUCE, BYTES_OUT},
	{0},
};

const char *const bad_reasons[] = {
	MISSING_FIELD,    NOT_A_NUMBER,  LONG_NUMBER,      BROKEN_QUOTING, EXTRA_FIELD,  NO_MATCH,
	UNKNOWN_FUNCTION, NOT_A_TRUTH,   DIVISION_BY_ZERO, NOT_A_TIME,     BAD_ARGUMENT, LONG_TEXT,
	BROKEN_JSON,      BROKEN_LOGFMT, NOT_AN_ARRAY,     NULL,
};

const Builtin *builtin_named(Span group, Span name)
{
	for (const Builtin *builtin = builtins; builtin->group; builtin++)
		if (span_is(name, builtin->name) && span_is(group, builtin->group))
			return builtin;
	return NULL;
}
