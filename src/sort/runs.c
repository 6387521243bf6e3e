#include "sort/runs.h"

#include "base/message.h"
#include "base/settings.h"
#include "record/reader.h"

#include <stdlib.h>
#include <unistd.h>

enum {
	/* A block and its entries, with short records, in blocks. */
	MEMORY_PER_BLOCK = 8,
	/* Smaller reads would cost more than another pass. */
	SMALLEST_READ = 8 * KIB,
	MOST_WAYS = 512,
	/* A compressed input takes three; the rest are for the tool itself. */
	DESCRIPTORS_PER_INPUT = 3,
	SPARE_DESCRIPTORS = 16,
};

Runs runs_new(void)
{
	return (Runs){.spool = spool_new(0)};
}

void runs_end_one(Runs *runs, uint64_t records)
{
	runs->ends = grow(runs->ends, &runs->capacity, runs->count + 1, sizeof *runs->ends);
	runs->ends[runs->count++] = runs->spool.size;
	stage_tally.measures[SPILLED_RECORDS] += records;
}

static size_t ways_for(size_t memory)
{
	return clamp_size(memory / MEMORY_PER_BLOCK / SMALLEST_READ, 4, MOST_WAYS);
}

/* Closes and frees the readers. */
static uint64_t merge_readers(Reader *readers, size_t count, const SortRules *rules, size_t memory,
                              Sink *out)
{
	Source **sources = allocate(count, sizeof(Source *));
	for (size_t i = 0; i < count; i++) {
		readers[i].block_size =
			clamp_size(memory / MEMORY_PER_BLOCK / count, KIB, block_size() / 4 + KIB);
		sources[i] = &readers[i].source;
	}
	const uint64_t written = merge_sources(rules, sources, count, out);
	for (size_t i = 0; i < count; i++)
		reader_close(&readers[i]);
	free(sources);
	free(readers);
	return written;
}

static uint64_t merge_some(const Runs *runs, size_t first, size_t count, const SortRules *rules,
                           size_t memory, Sink *out)
{
	Reader *readers = allocate(count, sizeof *readers);
	for (size_t i = 0, run = first; i < count; i++, run++)
		reader_reopen(&readers[i],
		              stream_of_spool(&runs->spool, run ? runs->ends[run - 1] : 0,
		                              runs->ends[run]),
		              NULL, 0, NULL);
	return merge_readers(readers, count, rules, memory, out);
}

static void replace(Runs *runs, Runs fresh)
{
	spool_clear(&runs->spool);
	free(runs->ends);
	*runs = fresh;
}

void runs_merge(Runs *runs, const SortRules *rules, size_t memory, Sink *out)
{
	const size_t ways = ways_for(memory);
	while (runs->count > ways) {
		Runs longer = runs_new();
		for (size_t first = 0; first < runs->count; first += ways)
			runs_end_one(&longer,
			             merge_some(runs, first, min_size(ways, runs->count - first),
			                        rules, memory, &longer.spool.sink));
		replace(runs, longer);
	}
	merge_some(runs, 0, runs->count, rules, memory, out);
	replace(runs, runs_new());
}

/* Two readers of one stream would each get halves of lines. */
static void refuse_repeated_stdin(Inputs inputs)
{
	size_t uses = 0;
	for (size_t i = 0; i < inputs.count; i++)
		uses += strcmp(inputs.items[i].path, "-") == 0;
	if (uses > 1)
		fail_usage("-m can read the standard input only once; name '-' once");
}

void merge_inputs(Inputs inputs, const SortRules *rules, Sink *out)
{
	refuse_repeated_stdin(inputs);
	const size_t descriptors =
		max_size((size_t)sysconf(_SC_OPEN_MAX), SPARE_DESCRIPTORS) - SPARE_DESCRIPTORS;
	const size_t ways =
		clamp_size(descriptors / DESCRIPTORS_PER_INPUT, 2, ways_for(settings.memory));
	const bool spills = inputs.count > ways;
	Runs runs = runs_new();
	for (size_t first = 0; first < inputs.count; first += ways) {
		const size_t count = min_size(ways, inputs.count - first);
		Reader *readers = allocate(count, sizeof *readers);
		for (size_t i = 0; i < count; i++)
			reader_open(&readers[i], &inputs.items[first + i], &stage_tally);
		const uint64_t written = merge_readers(readers, count, rules, settings.memory,
		                                       spills ? &runs.spool.sink : out);
		if (spills)
			runs_end_one(&runs, written);
	}
	runs_merge(&runs, rules, settings.memory, out);
}
