/* The commands of mr-counters, and what they share. Each has a file of its own. */
#ifndef MR_COUNTERS_READ_COMMAND_H
#define MR_COUNTERS_READ_COMMAND_H

#include "base/options.h"
#include "counters/read/ledger.h"

typedef struct {
	const char *name;
	const char *synopsis;          /* what follows the name */
	const char *summary;           /* one short sentence */
	const OptionSet *options;      /* NULL if it has only --counters */
	int (*run)(Operands operands); /* returns the exit status */
} Command;

extern const Command show_command, get_command, add_command, check_command, run_command,
	tasks_command, flow_command, audit_command;

/* The argument of --counters, or NULL. */
extern const char *counters_option;

/* That, or else $MR_COUNTERS, or NULL. */
const char *named_counter_file(void);
/*
 * Reads `files` or, if there are none, the named counter file, and judges the ledger as if the
 * attempts around the caller had ended well.
 */
void load_ledger(Ledger *ledger, Operands files);

/* Fails if any are left. */
void refuse_operands(Operands operands);
int64_t parse_integer(const char *text, const char *what);
/* Writes it to standard output, and frees it. */
void print_and_free(Buffer *text);

#endif
