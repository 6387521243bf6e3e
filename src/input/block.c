#include "input/block.h"

#include "parallel/pool.h"

#include <inttypes.h>
#include <stdio.h>

enum { BLOCKS_BEFORE_THREADS = 2, LONGEST_PLACE = 4 * KIB };

typedef struct {
	Source *source;
	BlockWork *work;
	void *context;
	Turn reading;
	Turn finished; /* passed in any order, so it counts the blocks that are done */
	_Atomic uint64_t next_number;
} Feed;

static bool work_on_next(Feed *feed, size_t worker, Block *block)
{
	block->number = feed->next_number++;
	if (feed->source->prepare)
		feed->source->prepare(feed->source, block);
	turn_wait(&feed->reading, block->number);
	const bool found = feed->source->next(feed->source, block);
	const bool is_alone = found && block->text.size > LARGE_BLOCK;
	if (is_alone)
		turn_wait(&feed->finished, block->number);
	else
		turn_pass(&feed->reading);
	if (found)
		feed->work(feed->context, is_alone ? 0 : worker, block);
	buffer_release(&block->store);
	turn_pass(&feed->finished);
	if (is_alone)
		turn_pass(&feed->reading);
	return found;
}

static void work_to_end(void *feed, size_t worker, size_t job)
{
	(void)job;
	Block block = {0};
	while (work_on_next(feed, worker, &block))
		continue;
	buffer_free(&block.store);
}

void for_each_block(Source *source, size_t threads, BlockWork *work, void *context)
{
	Feed feed = {source, work, context, TURN_INIT, TURN_INIT, 0};
	Block block = {0};
	bool more = true;
	for (size_t i = 0; i < BLOCKS_BEFORE_THREADS && more; i++)
		more = work_on_next(&feed, 0, &block);
	buffer_free(&block.store);
	if (more)
		run_jobs(threads, threads, work_to_end, &feed);
}

uint64_t block_line_at(const Block *block, const char *place)
{
	const uint64_t uncounted = block->input ? input_uncounted_lines(block->input) : 0;
	return uncounted + block->before + count_byte(span_between(block->text.data, place), '\n') +
	       1;
}

const char *block_place(const Block *block, const char *place)
{
	static _Thread_local char text[LONGEST_PLACE];
	(void)snprintf(text, sizeof text, "%s:%" PRIu64,
	               block->input ? block->input->name : "(sorted input)",
	               block_line_at(block, place));
	return text;
}
