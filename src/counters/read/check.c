#include "base/message.h"
#include "counters/read/command.h"
#include "counters/read/gate.h"

static int check(Operands words)
{
	const Gate gate = gate_of(words);
	Ledger ledger = {0};
	load_ledger(&ledger, (Operands){0});
	const bool is_complete = warn_of_problems(&ledger) == 0;
	Totals totals = totals_of(&ledger);
	ledger_free(&ledger);
	const bool holds = gate_holds(&gate, &totals);
	totals_free(&totals);
	if (holds && !is_complete)
		warn("check failed: the totals are incomplete");
	return holds && is_complete ? 0 : EXIT_DATA;
}

const Command check_command = {"check", "COUNTER OP LIMIT [COUNTER]",
                               "Fails unless a total passes a test, such as -le 1% of another.",
                               NULL, check};
