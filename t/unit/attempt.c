/* attempt SCRIPT: a task that runs the script, then stops what is left of its children. */
#include "base/ending.h"
#include "base/hash.h"
#include "counters/write/report.h"
#include "sys/child.h"
#include "sys/signals.h"

int main(int argc, char **argv)
{
	static Tally tally;
	static Report report = {.kind = KIND_TASK, .name = "attempt", .tally = &tally};
	hash_seed();
	signals_start();
	choose_counter_route(NULL);
	tally_note(&tally, "task", span_of("x"));
	report_open(&report);
	child_wait(child_start((const char *[]){"sh", "-c", argv[argc - 1], NULL},
	                       (const int[]){0, 1, 2}, NULL));
	stop_children();
	report_close(&report, STATE_OK);
	end_tool(0);
}
