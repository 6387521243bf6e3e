#include "ledger/mismatch.h"

#include "base/message.h"
#include "ledger/outline.h"

#include <stdlib.h>

static bool misreads(const Entry *reducer, const Entry *combiner)
{
	const Span aggregates = entry_note(reducer, "aggregates");
	return aggregates.data && !span_equal(aggregates, entry_note(combiner, "plain"));
}

static bool makes_new_records(const Entry *stage)
{
	return span_starts_with(stage->name, span_of("mr-reduce")) ||
	       span_starts_with(stage->name, span_of("mr-map"));
}

void warn_of_mismatch(const Ledger *ledger)
{
	Node *root = outline_of(ledger);
	const Entry *combiner = NULL;
	size_t depth = 0;
	for (const Node *node = root; (node = outline_step(node, &depth));) {
		const Entry *stage = node->entry;
		if (stage->kind != KIND_STAGE || stage->verdict != VERDICT_COUNTED)
			continue;
		if (combiner && misreads(stage, combiner)) {
			warn("'%s' follows '%s', so it may take partial results for records; give "
			     "both the same aggregates and key",
			     excerpt(stage->name), excerpt(combiner->name));
			break;
		}
		if (entry_note(stage, "plain").data)
			combiner = stage;
		else if (makes_new_records(stage))
			combiner = NULL;
	}
	free(root);
}
