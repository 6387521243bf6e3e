/* Prints the cores and the memory that the control groups under a made-up root allow; 0 for any. */
#include "sys/cgroup.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	const size_t cores = cgroup_cores(argv[1]), memory = cgroup_memory(argv[1]);
	return printf("%zu %zu\n", cores == SIZE_MAX ? 0 : cores, memory == SIZE_MAX ? 0 : memory) <
	       0;
}
