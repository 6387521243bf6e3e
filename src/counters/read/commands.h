/* The commands of mr-counters. Each checks its operands, and returns the exit status. */
#ifndef MR_COUNTERS_READ_COMMANDS_H
#define MR_COUNTERS_READ_COMMANDS_H

#include "counters/read/format.h"
#include "counters/read/run.h"

typedef struct {
	const char *counters_path; /* of --counters, or NULL */
	TotalsFormat format;       /* for show */
	bool has_default;          /* for get */
	int64_t default_value;
	RunOptions run;
} CommandOptions;

int show_command(const CommandOptions *options, Operands operands);
int get_command(const CommandOptions *options, Operands operands);
int add_command(const CommandOptions *options, Operands operands);
int check_command(const CommandOptions *options, Operands operands);
int run_command(const CommandOptions *options, Operands operands);
int tasks_command(const CommandOptions *options, Operands operands);
int flow_command(const CommandOptions *options, Operands operands);
int audit_command(const CommandOptions *options, Operands operands);

#endif
