#include "job/variables.h"

#include "base/message.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Frees `value`; NULL unsets. */
static void set_both(Variables *variables, const char *name, const char *old_name, char *value)
{
	variables_set(variables, name, value);
	variables_set(variables, old_name, value);
	free(value);
}

static void set_split(Variables *variables, char *file, char *start, char *length)
{
	set_both(variables, "mapreduce_map_input_file", "map_input_file", file);
	set_both(variables, "mapreduce_map_input_start", "map_input_start", start);
	set_both(variables, "mapreduce_map_input_length", "map_input_length", length);
}

void set_task_variables(Variables *variables, Role role, size_t number, size_t attempt,
                        size_t count)
{
	const bool is_map = role == ROLE_MAP;
	const char *inherited = environment("mapreduce_job_id");
	char *job = inherited && strncmp(inherited, "job_", 4) == 0
	                    ? format_text("%s", inherited + 4)
	                    : format_text("local%ld_0001", (long)getpid());
	char *task = format_text("%s_%c_%06zu", job, is_map ? 'm' : 'r', number);
	set_both(variables, "mapreduce_job_id", "mapred_job_id", format_text("job_%s", job));
	set_both(variables, "mapreduce_task_id", "mapred_tip_id", format_text("task_%s", task));
	set_both(variables, "mapreduce_task_attempt_id", "mapred_task_id",
	         format_text("attempt_%s_%zu", task, attempt));
	set_both(variables, "mapreduce_task_partition", "mapred_task_partition",
	         format_text("%zu", number));
	set_both(variables, "mapreduce_task_ismap", "mapred_task_is_map",
	         format_text("%s", is_map ? "true" : "false"));
	if (count > 0)
		set_both(variables, is_map ? "mapreduce_job_maps" : "mapreduce_job_reduces",
		         is_map ? "mapred_map_tasks" : "mapred_reduce_tasks",
		         format_text("%zu", count));
	if (is_map)
		variables_set(variables, "MR_PART_KEY", NULL);
	else
		set_split(variables, NULL, NULL, NULL);
	free(task);
	free(job);
}

void set_stage_variables(Variables *variables, Role role)
{
	if (!environment("mapreduce_task_id"))
		set_task_variables(variables, role, 0, 0, 1);
}

void set_split_variables(Variables *variables, const char *path, uint64_t start, uint64_t length)
{
	char directory[PATH_MAX] = "";
	const bool is_stdin = strcmp(path, "-") == 0;
	/* Inside another map task, stdin is that task's split. */
	if (is_stdin && environment("mapreduce_map_input_file"))
		return;
	if (!is_stdin && path[0] != '/' && !getcwd(directory, sizeof directory))
		fail_system("cannot find the current directory");
	set_split(variables,
	          is_stdin
	                  ? format_text("-")
	                  : format_text("file:%s%s%s", directory,
	                                strlen(directory) > 1 ? "/" : directory + strlen(directory),
	                                path),
	          format_text("%" PRIu64, start),
	          length == UINT64_MAX ? NULL : format_text("%" PRIu64, length));
}
