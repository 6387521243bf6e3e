#include "map/dialect.h"

#include "base/message.h"
#include "hadoop/pairs.h"
#include "input/files.h"
#include "input/numbers.h"

enum { CSV = LONG_ONLY, SKIP_LINES, ENCODING, NUMBERS };

static Span parse_separator(const char *text)
{
	if (!*text || strpbrk(text, "\r\n"))
		fail_usage("-t: a separator is one or more bytes, and no line end");
	return span_of(strcmp(text, "\\t") == 0 ? "\t" : text);
}

static void take_option(void *target, int id, const char *argument)
{
	(void)target;
	if (id == 't')
		dialect.separator = parse_separator(argument);
	else if (id == 'w')
		dialect.splits_at_blanks = true;
	else if (id == 'H')
		dialect.has_header = true;
	else if (id == CSV)
		dialect.is_csv = true;
	else if (id == SKIP_LINES)
		dialect.title_lines = parse_count(argument, 0, INT32_MAX, "--skip-lines");
	else if (id == NUMBERS)
		numbers_learn(argument);
	else if (*argument)
		dialect.encoding = argument;
	else
		fail_usage("--encoding: the name is empty; iconv -l lists the names");
}

const OptionSet dialect_options = {
	(const Option[]){
		{'t', "separator", "SEP", "fields have SEP between them (default \\t)"},
		{'w', "blanks", NULL, "fields have runs of blanks between them"},
		{CSV, "csv", NULL, "read CSV; with -t for another separator than the comma"},
		{'H', "header", NULL, "each file starts with the names of its fields"},
		{SKIP_LINES, "skip-lines", "N", "pass over the first N lines of each file"},
		{ENCODING, "encoding", "NAME", "convert the input from this encoding to UTF-8"},
		{NUMBERS, "numbers", "EXAMPLE", "rewrite numbers like 1.234,5 or 1,234.5 plainly"},
		{0},
	},
	take_option};

void dialect_settle(void)
{
	dialect.reads_cr_lines = !pairs.is_on;
	dialect.drops_line_boms = !pairs.is_on;
	dialect.ends_lines_at_crs = pairs.is_on;
	if (dialect.splits_at_blanks && (dialect.is_csv || dialect.separator.size > 0))
		fail_usage(
			"-w cannot go with -t or --csv; for quoted fields with one space between "
			"them, use --csv -t ' '");
	if (dialect.is_csv && dialect.separator.size == 0)
		dialect.separator = span_of(",");
	if (dialect.is_csv && (dialect.separator.size > 1 || dialect.separator.data[0] == '"'))
		fail_usage("-t: with --csv the separator is one byte, and not the quote");
}
