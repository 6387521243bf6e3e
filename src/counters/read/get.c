#include "counters/read/command.h"
#include "counters/read/totals.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

static bool has_default;
static int64_t default_value;

static void take_default(void *target, int id, const char *argument)
{
	(void)target;
	(void)id;
	default_value = parse_integer(argument, "--default");
	has_default = true;
}

static bool is_missing(const char *path)
{
	return !path || (strcmp(path, "-") != 0 && access(path, F_OK) != 0 && errno == ENOENT);
}

static int64_t value_of(const char *counter)
{
	if (has_default && is_missing(named_counter_file()))
		return default_value;
	Ledger ledger = {0};
	load_ledger(&ledger, (Operands){0});
	warn_of_problems(&ledger);
	Totals totals = totals_of(&ledger);
	ledger_free(&ledger);
	int64_t value = default_value;
	if (has_default)
		totals_find(&totals, counter, &value);
	else
		value = totals_get(&totals, counter);
	totals_free(&totals);
	return value;
}

static int get(Operands operands)
{
	const char *counter = take_operand(&operands, "COUNTER");
	refuse_operands(operands);
	Buffer text = {0};
	buffer_format(&text, "%" PRId64 "\n", value_of(counter));
	print_and_free(&text);
	return 0;
}

static const OptionSet options = {
	(const Option[]){
		{LONG_ONLY, "default", "N", "print N if there is no such counter or file"},
		{0},
	},
	take_default};

const Command get_command = {"get", "[--default N] COUNTER",
                             "Prints one total: of GROUP,NAME or NAME, or of a whole 'GROUP,'.",
                             &options, get};
