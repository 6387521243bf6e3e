#include "base/message.h"
#include "counters/read/command.h"
#include "counters/read/layout.h"

#include <unistd.h>

static void (*layout)(Buffer *, const Totals *) = layout_report;

static void take_format(void *target, int id, const char *format)
{
	(void)target;
	(void)id;
	if (strcmp(format, "text") == 0)
		layout = layout_report;
	else if (strcmp(format, "tsv") == 0)
		layout = isatty(STDOUT_FILENO) ? layout_visible_tsv : layout_tsv;
	else if (strcmp(format, "json") == 0)
		layout = layout_json;
	else
		fail_usage("--format: '%s' is not text, tsv or json", format);
}

static int show(Operands files)
{
	for (size_t i = 0; i < files.count; i++)
		if (span_starts_with(span_of(files.words[i]), span_of("--")) &&
		    access(files.words[i], F_OK) != 0)
			fail_usage("%s: no such file; put options first", files.words[i]);
	Ledger ledger = {0};
	load_ledger(&ledger, files);
	Totals totals = totals_of(&ledger);
	Buffer text = {0};
	layout(&text, &totals);
	/* First, so that a reader which stops early cannot suppress the warning. */
	warn_of_problems(&ledger);
	print_and_free(&text);
	totals_free(&totals);
	ledger_free(&ledger);
	return 0;
}

static const OptionSet options = {
	(const Option[]){
		{LONG_ONLY, "format", "FORMAT", "show as text (default), tsv or json"},
		{0},
	},
	take_format};

const Command show_command = {"show", "[--format FORMAT] [FILE...]",
                              "Prints the totals, as Hadoop's job report does.", &options, show};
