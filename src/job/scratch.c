#include "job/scratch.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/message.h"
#include "sys/limits.h"
#include "sys/temp.h"

#include <pthread.h>
#include <unistd.h>

static char *directory;

/* Most programs never use it, so if it cannot be made, only a tool that has rejects fails. */
static void make_directory(void)
{
	directory = access(settings.temp_dir, W_OK | X_OK) == 0
	                    ? resolve_path(temp_directory(settings.temp_dir)->path)
	                    : format_text("%s/.mr-unmade", settings.temp_dir);
	if (!environment("MR_WARNED"))
		share_warnings(directory);
}

char *set_scratch_variables(Variables *variables)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	static _Atomic size_t programs;
	pthread_once(&once, make_directory);
	char *rejects = format_text("%s/rejects.%zu", directory, programs++);
	variables_set(variables, "MR_REJECTS", rejects);
	if (!environment("MR_WARNED"))
		variables_set(variables, "MR_WARNED", directory);
	return rejects;
}
