#include "base/message.h"
#include "counters/read/command.h"
#include "counters/read/mismatch.h"

static int audit(Operands files)
{
	Ledger ledger = {0};
	load_ledger(&ledger, files);
	const bool fits = combiners_fit(&ledger);
	ledger_free(&ledger);
	return fits ? 0 : EXIT_DATA;
}

const Command audit_command = {"audit", "[FILE...]",
                               "Fails if a combiner did not fit the reducer that it fed.", NULL,
                               audit};
