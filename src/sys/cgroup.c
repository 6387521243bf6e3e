#include "sys/cgroup.h"

#include <stdio.h>

enum { LONGEST_PATH = 4 * KIB, LONGEST_VALUE = 64 };

/* The limit that the files in one group's directory set. */
typedef size_t GroupLimit(Span directory, bool is_version_1);

/* A word of a file's first line, counted from 0; SIZE_MAX unless it is a number above 0. */
static size_t read_number(Span directory, const char *name, size_t word)
{
	char path[LONGEST_PATH], text[LONGEST_VALUE];
	(void)snprintf(path, sizeof path, "%.*s/%s", (int)directory.size, directory.data, name);
	FILE *file = fopen(path, "re");
	if (!file)
		return SIZE_MAX;
	Span line = {text, fgets(text, sizeof text, file) ? strcspn(text, "\n") : 0};
	(void)fclose(file);
	for (; word > 0; word--)
		(void)span_cut(&line, ' ');
	int64_t number;
	return span_to_integer(span_cut(&line, ' '), &number) && number > 0 &&
	                       (uint64_t)number < SIZE_MAX
	               ? (size_t)number
	               : SIZE_MAX;
}

static size_t memory_of(Span directory, bool is_version_1)
{
	return read_number(directory, is_version_1 ? "memory.limit_in_bytes" : "memory.max", 0);
}

static size_t cores_of(Span directory, bool is_version_1)
{
	const size_t quota =
		read_number(directory, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
	if (quota == SIZE_MAX)
		return SIZE_MAX;
	const size_t period = is_version_1 ? read_number(directory, "cpu.cfs_period_us", 0)
	                                   : read_number(directory, "cpu.max", 1);
	return period == SIZE_MAX ? SIZE_MAX : (quota - 1) / period + 1;
}

/* Of a group and those above it. Version 1 has a tree for each controller; else `tree` is empty. */
static size_t lowest_on_path(const char *root, const char *tree, Span group, GroupLimit *limit_of)
{
	char path[LONGEST_PATH];
	size_t limit = SIZE_MAX;
	for (size_t size = group.size + 1; size-- > 0;) {
		if (size < group.size ? group.data[size] != '/' : span_is(group, "/"))
			continue;
		(void)snprintf(path, sizeof path, "%s/sys/fs/cgroup/%s%.*s", root, tree, (int)size,
		               group.data);
		limit = min_size(limit, limit_of(span_of(path), *tree != '\0'));
	}
	return limit;
}

static size_t lowest_limit(const char *root, const char *controller, GroupLimit *limit_of)
{
	char line[LONGEST_PATH];
	size_t limit = SIZE_MAX;
	(void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
	FILE *groups = fopen(line, "re");
	while (groups && fgets(line, sizeof line, groups)) {
		Span group = {line, strcspn(line, "\n")};
		(void)span_cut(&group, ':');
		Span controllers = span_cut(&group, ':');
		if (controllers.size == 0)
			limit = min_size(limit, lowest_on_path(root, "", group, limit_of));
		while (controllers.size > 0)
			if (span_is(span_cut(&controllers, ','), controller))
				limit = min_size(limit,
				                 lowest_on_path(root, controller, group, limit_of));
	}
	if (groups)
		(void)fclose(groups);
	return limit;
}

size_t cgroup_memory(const char *root)
{
	return lowest_limit(root, "memory", memory_of);
}

size_t cgroup_cores(const char *root)
{
	return lowest_limit(root, "cpu", cores_of);
}
