#include "base/ending.h"
#include "base/message.h"
#include "counters/read/command.h"
#include "counters/read/survey.h"
#include "counters/read/totals.h"
#include "sys/limits.h"

#include <fcntl.h>
#include <inttypes.h>

typedef struct {
	Span group;
	Span name;
	int64_t amount;
} Addition;

static Sum current_sum(const CounterFile *file, Buffer text, const Addition *addition)
{
	/* Inside an attempt nothing counts yet, so the attempt's own total is the one to guard. */
	Ledger ledger = {.root = environment("MR_ATTEMPT")};
	ledger_take(&ledger, file, text);
	ledger_judge(&ledger);
	Totals totals = totals_of(&ledger);
	Sum sum = {0};
	for (const Total *total = totals.items; total < totals.items + totals.count; total++)
		if (span_equal(total->group, addition->group) &&
		    span_equal(total->name, addition->name))
			sum = total->sum;
	totals_free(&totals);
	ledger_free(&ledger);
	return sum;
}

static void refuse_overflow(const CounterFile *file, const Addition *addition)
{
	Buffer text = {0};
	counter_file_read(file, 0, &text);
	Sum sum = current_sum(file, text, addition);
	sum_add(&sum, addition->amount);
	/* An addition that brings an overflowed total back towards the range is welcome. */
	if (addition->amount < 0 ? sum.wraps < 0 : sum.wraps > 0)
		fail_data("counter '%s,%s' overflows 64 bits if %" PRId64
		          " is added; it is unchanged",
		          excerpt(addition->group), excerpt(addition->name), addition->amount);
}

/* Leaves the file locked; writing the report unlocks it. So no other addition comes between. */
static void admit(const CounterFile *file, const Addition *addition)
{
	counter_file_lock(file, F_WRLCK);
	const int64_t weight = survey_file(file, stage_tally.counters.names[0], &stage_tally);
	if (addition->amount != 0 && add_weight(weight, addition->amount) == INT64_MAX)
		refuse_overflow(file, addition);
}

static Addition parse_addition(Operands operands)
{
	const char *counter = take_operand(&operands, "GROUP,NAME");
	Addition addition = {.name = span_of(counter), .amount = 1};
	addition.group = span_cut(&addition.name, ',');
	if (addition.group.size == 0 || addition.name.size == 0)
		fail_usage("add: '%s' is not GROUP,NAME", counter);
	if (operands.count > 0)
		addition.amount = parse_integer(take_operand(&operands, "N"), "add");
	refuse_operands(operands);
	return addition;
}

static int add(Operands operands)
{
	const Addition addition = parse_addition(operands);
	Report report = {.kind = KIND_ADD, .name = "mr-counters add", .tally = &stage_tally};
	choose_counter_route(counters_option);
	tally_count(&stage_tally, addition.group, addition.name, addition.amount);
	report_open(&report);
	lock_exit();
	if (counter_file() && counter_file()->is_regular)
		admit(counter_file(), &addition);
	report_close(&report, STATE_OK);
	unlock_exit();
	return 0;
}

const Command add_command = {"add", "GROUP,NAME [N]", "Adds N, or 1, to a counter.", NULL, add};
