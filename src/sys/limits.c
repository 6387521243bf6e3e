#include "sys/limits.h"

#include "base/message.h"

#include <ctype.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	SMALLEST_MEMORY = 16 * KIB,
	/* With its index and its output, a block of this size still fits a core's own cache. */
	LARGEST_BLOCK = 128 * KIB,
	/* What one thread's buffers can take when records are very short. */
	MEMORY_PER_THREAD = 16 * MIB,
	/* One thread reads at a time, and cannot feed more than these. */
	MOST_THREADS = 16,
};

static Limits limits;

static size_t physical_memory(void)
{
	const long pages = sysconf(_SC_PHYS_PAGES);
	const uint64_t bytes =
		pages > 0 ? (uint64_t)pages * (uint64_t)sysconf(_SC_PAGESIZE) : (uint64_t)KIB * MIB;
	return bytes < SIZE_MAX / 2 ? (size_t)bytes : SIZE_MAX / 2;
}

size_t parse_size(const char *text, size_t unit, const char *what)
{
	static const char units[] = "BKMGTPE";
	const size_t digits = strspn(text, "0123456789");
	const char *suffix = text + digits;
	const char *power = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
	int64_t number;
	if (!span_to_integer((Span){text, digits}, &number) ||
	    (*suffix && (suffix[1] || (!power && *suffix != '%'))))
		fail_usage("%s: '%s' is not a size; write a whole number and b, K, M, G, T or %%",
		           what, text);
	uint64_t scale = unit;
	if (*suffix)
		scale = power ? UINT64_C(1) << (10 * (power - units)) : physical_memory() / 100;
	size_t size;
	return __builtin_mul_overflow(number, scale, &size) ? SIZE_MAX / 2
	                                                    : min_size(size, SIZE_MAX / 2);
}

#ifdef __linux__
/* The number in a file, or SIZE_MAX. */
static size_t read_limit(const char *root, Span group, const char *name)
{
	char text[4096];
	(void)snprintf(text, sizeof text, "%s%.*s/%s", root, (int)group.size, group.data, name);
	FILE *file = fopen(text, "re");
	if (!file)
		return SIZE_MAX;
	int64_t limit;
	const bool known = fgets(text, sizeof text, file) &&
	                   span_to_integer((Span){text, strcspn(text, "\n")}, &limit);
	(void)fclose(file);
	return known && (uint64_t)limit < SIZE_MAX ? (size_t)limit : SIZE_MAX;
}

/* The lowest limit of a control group and those above it. */
static size_t lowest_limit(const char *root, Span group, const char *name)
{
	size_t limit = read_limit(root, group, name);
	while (group.size > 0)
		if (group.data[--group.size] == '/')
			limit = min_size(limit, read_limit(root, group, name));
	return limit;
}
#endif

static size_t cgroup_memory(void)
{
	size_t limit = SIZE_MAX;
#ifdef __linux__
	char line[2048];
	FILE *groups = fopen("/proc/self/cgroup", "re");
	while (groups && fgets(line, sizeof line, groups)) {
		Span group = {line, strcspn(line, "\n")};
		span_cut(&group, ':');
		const Span controller = span_cut(&group, ':');
		if (controller.size == 0)
			limit = min_size(limit,
			                 lowest_limit("/sys/fs/cgroup", group, "memory.max"));
		else if (span_is(controller, "memory"))
			limit = min_size(limit, lowest_limit("/sys/fs/cgroup/memory", group,
			                                     "memory.limit_in_bytes"));
	}
	if (groups)
		(void)fclose(groups);
#endif
	return limit;
}

static size_t resource_limit(int resource)
{
	struct rlimit limit;
	return getrlimit(resource, &limit) == 0 && limit.rlim_cur < SIZE_MAX
	               ? (size_t)limit.rlim_cur
	               : SIZE_MAX;
}

const char *temp_dir(void)
{
	return limits.temp_dir;
}

size_t job_limit(void)
{
	return max_size(limits.jobs, 1);
}

/* A quarter of the machine's, because a job is several tools at once. */
static size_t default_memory(void)
{
	const char *inherited = environment("MR_MEMORY");
	return inherited ? parse_size(inherited, KIB, "MR_MEMORY")
	                 : min_size(physical_memory(), cgroup_memory()) / 4;
}

void limits_set(Limits chosen)
{
	const size_t address_space =
		min_size(resource_limit(RLIMIT_AS), resource_limit(RLIMIT_DATA));
	const size_t wanted = chosen.memory ? chosen.memory : default_memory();
	const size_t most = min_size(physical_memory(), address_space / 4);
	set_memory_budget(max_size(min_size(wanted, most), SMALLEST_MEMORY));
	limits = chosen;
	if (!limits.temp_dir)
		limits.temp_dir = environment("TMPDIR") ? environment("TMPDIR") : "/tmp";
}

static size_t core_count(void)
{
#ifdef CPU_COUNT
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
		return (size_t)CPU_COUNT(&allowed);
#endif
	const long online = sysconf(_SC_NPROCESSORS_ONLN);
	return online > 0 ? (size_t)online : 1;
}

size_t core_share(void)
{
	const char *share = environment("MR_CORES");
	int64_t cores;
	if (!share)
		return core_count();
	if (!span_to_integer(span_of(share), &cores) || cores < 1)
		fail_usage("MR_CORES: '%s' is not a number of cores; unset it", share);
	return min_size((size_t)cores, core_count());
}

size_t thread_count(void)
{
	const size_t affordable = clamp_size(memory_budget() / MEMORY_PER_THREAD, 2, MOST_THREADS);
	return min_size(limits.jobs ? limits.jobs : core_share(), affordable);
}

size_t block_size(void)
{
	return clamp_size(memory_budget() / 64, KIB, LARGEST_BLOCK);
}
