#include "counters/read/command.h"

#include "base/message.h"
#include "sys/io.h"
#include "sys/limits.h"

#include <unistd.h>

const char *counters_option;

const char *named_counter_file(void)
{
	return counters_option ? counters_option : environment("MR_COUNTERS");
}

/* They cannot end before the caller does, so waiting for them would leave it nothing to count. */
static void trust_own_attempts(Ledger *ledger)
{
	const char *attempt = environment("MR_ATTEMPT");
	for (Span id = span_of(attempt ? attempt : ""); id.size > 0;) {
		const size_t number = names_find(&ledger->ids, id);
		if (number != NO_NAME && ledger->entries[number].state == STATE_RUNNING) {
			ledger->entries[number].state = STATE_OK;
			ledger->entries[number].is_around_caller = true;
		}
		while (id.size > 0 && id.data[--id.size] != '/')
			continue;
	}
}

void load_ledger(Ledger *ledger, Operands files)
{
	if (files.count == 0 && !named_counter_file())
		fail_usage("no counter file is named; set MR_COUNTERS or use --counters FILE");
	if (files.count == 0)
		ledger_read_path(ledger, named_counter_file());
	for (size_t i = 0; i < files.count; i++)
		ledger_read_path(ledger, files.words[i]);
	trust_own_attempts(ledger);
	ledger_judge(ledger);
}

void refuse_operands(Operands operands)
{
	if (operands.count > 0)
		fail_usage("unexpected '%s'; put options first, and quote a name that has spaces",
		           operands.words[0]);
}

int64_t parse_integer(const char *text, const char *what)
{
	int64_t value;
	if (!span_to_integer(span_trim(span_of(text)), &value))
		fail_usage("%s: '%s' is not a whole number of 64 bits", what, text);
	return value;
}

void print_and_free(Buffer *text)
{
	write_all(STDOUT_FILENO, buffer_span(text), "standard output");
	buffer_free(text);
}
