#include "counters/read/command.h"
#include "counters/read/figures.h"
#include "counters/read/outline.h"

#include <stdlib.h>

enum { NAME_WIDTH = 34, STATUS_WIDTH = 79, DEEPEST_INDENT = 16 };

#define COLUMNS " %-8s %7s %13s %13s\n"

static const char *state_of(const Entry *entry)
{
	if (entry->is_around_caller)
		return state_names[STATE_RUNNING];
	if (entry->verdict == VERDICT_REPLACED)
		return "replaced";
	return entry->verdict == VERDICT_STOPPED ? "stopped" : state_names[entry->state];
}

static void add_name(Buffer *to, const Entry *entry, size_t indent)
{
	const Span task = entry_note(entry, "task");
	const size_t start = to->size;
	buffer_format(to, "%*s", (int)indent, "");
	if (entry->kind != KIND_STAGE)
		buffer_format(to, "%s ", kind_names[entry->kind]);
	const size_t room = NAME_WIDTH - (to->size - start);
	const size_t used = add_fitted(to, task.size > 0 ? task : entry->name, room);
	buffer_format(to, "%*s", (int)(room - used), "");
}

/* A run has no records of its own. */
static Figure records(const Entry *entry, const char *key)
{
	return entry->kind == KIND_RUN ? (Figure){"-"} : column_count(entry_count(entry, key));
}

static void add_entry(Buffer *to, const Entry *entry, size_t indent)
{
	add_name(to, entry, indent);
	buffer_format(to, COLUMNS, state_of(entry),
	              duration(time_between(entry->started, entry->updated)).text,
	              records(entry, "in").text, records(entry, "out").text);
	const Span status = entry_note(entry, "status");
	if (status.size > 0) {
		buffer_format(to, "%*s  > ", (int)indent, "");
		add_fitted(to, status, STATUS_WIDTH - indent - 4);
		buffer_add_byte(to, '\n');
	}
}

static int tasks(Operands files)
{
	Ledger ledger = {0};
	load_ledger(&ledger, files);
	Node *root = outline_of(&ledger);
	Buffer text = {0};
	buffer_format(&text, "%-*s" COLUMNS, NAME_WIDTH, "NAME", "STATE", "TIME", "IN", "OUT");
	size_t depth = 0;
	for (const Node *node = root; (node = outline_step(node, &depth));)
		add_entry(&text, node->entry, min_size(2 * (depth - 1), DEEPEST_INDENT));
	print_and_free(&text);
	free(root);
	ledger_free(&ledger);
	return 0;
}

const Command tasks_command = {"tasks", "[FILE...]",
                               "Lists each attempt and stage, with its state, time and records.",
                               NULL, tasks};
