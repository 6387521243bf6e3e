#include "sort/checker.h"

#include "base/ending.h"
#include "base/message.h"
#include "counters/write/meter.h"
#include "sort/misread.h"
#include "sys/limits.h"

static _Noreturn void fail_check(const Checker *checker, const Block *block, size_t row,
                                 const char *problem)
{
	const Span line = grid_line(&checker->grid, row);
	if (checker->purpose == CHECK_QUIETLY)
		end_tool(EXIT_DATA);
	fail_data("%s: %s: '%s'%s", block_place(block, line.data), problem, excerpt(line),
	          checker->purpose == CHECK_FOR_MERGE ? "; -m needs sorted files, so leave it out"
	                                              : "");
}

void checker_take(Checker *checker, const Block *block, LastKey *last)
{
	const Batch *batch = &checker->batch;
	batch_fill(&checker->batch, checker->order, block->text, &checker->grid, NULL);
	if (checker->purpose != CHECK_QUIETLY)
		warn_of_misread(block, batch->misread);
	Span previous = buffer_span(&last->key);
	for (size_t i = 0; i < batch->count; i++, last->is_set = true) {
		const Span key = item_key(batch->items, &batch->entries[i]);
		const int order = last->is_set ? span_compare(previous, key) : -1;
		if (order > 0 || (order == 0 && checker->refuses_repeats))
			fail_check(checker, block, i, order ? "out of order" : "the key repeats");
		previous = key;
	}
	buffer_set(&last->key, previous);
	stage_tally.measures[RECORDS_IN] += batch->count;
	if (settings.trace)
		trace_lines("take", block->text);
}

void checker_free(Checker *checker)
{
	grid_free(&checker->grid);
	batch_free(&checker->batch);
}

void check_sorted(Checker checker, Source *source)
{
	Block block = {0};
	LastKey last = {0};
	while (source->next(source, &block))
		checker_take(&checker, &block, &last);
	buffer_free(&block.store);
	buffer_free(&last.key);
	checker_free(&checker);
}
