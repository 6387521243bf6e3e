#include "map/engine.h"

#include "base/memory.h"
#include "counters/write/matches.h"
#include "input/warnings.h"
#include "map/decode.h"

#include <stdlib.h>

typedef struct {
	MapOutput output;
	Decoder decoder;
	Matches matches;
	void *state;
	char apart[CACHE_GAP];
} Worker;

typedef struct {
	Mapper mapper;
	Worker *workers;
	Turn turn;
	Tally *tally;
	Sink *rejects;
} Mapping;

static void count_matches(Matches *matches, Span lines, const BadRecords *aside, Tally *tally)
{
	for (size_t next = 0; lines.size > 0;) {
		const bool is_aside =
			next < aside->count && aside->items[next].record.data == lines.data;
		const BadRecord *item = is_aside ? &aside->items[next++] : NULL;
		if (item && item->reason == REPEATED_HEADER)
			lines = span_after(lines, item->record.size + 1);
		else
			matches_count_all(matches, &count_rules, span_cut(&lines, '\n'));
	}
	matches_settle(matches, tally);
}

static void map_block(void *context, size_t index, const Block *block)
{
	Mapping *mapping = context;
	Worker *worker = &mapping->workers[index];
	MapOutput *output = &worker->output;
	Decoder *decoder = &worker->decoder;
	output->lane.ticket = block->number;
	output->empty_lines = 0;
	output->doubts = (Doubts){0};
	decode_block(decoder, block);
	if (count_rules.count > 0)
		count_matches(&worker->matches, block->text, &decoder->notes.aside, mapping->tally);
	if (decoder->plain.text.size > 0)
		mapping->mapper.type->map(mapping->mapper.plan, worker->state, &decoder->plain,
		                          output);
	decode_trace_bad(decoder, block, &output->bad);
	decode_trace_doubts(decoder, block, &output->doubts);

	turn_wait(&mapping->turn, block->number);
	mapping->tally->measures[RECORDS_IN] += decoder->records;
	mapping->tally->measures[EMPTY_LINES] += output->empty_lines;
	mapping->tally->measures[HEADER_LINES] += decoder->notes.header_rows;
	bad_settle(&output->bad, block,
	           &(BadPolicy){bad_policy.skips, bad_policy.rejects_path, mapping->rejects},
	           mapping->tally);
	doubt_separator(block, mapping->mapper.type->picks_fields);
	doubts_tell(&decoder->notes.doubts, block);
	lane_finish(&output->lane);
}

static void free_worker(Worker *worker, const MapperType *type)
{
	if (type->release)
		type->release(worker->state);
	free(worker->state);
	decoder_free(&worker->decoder);
	matches_free(&worker->matches);
	buffer_free(&worker->output.lane.buffer);
	free(worker->output.bad.items);
}

void map_source(Mapper mapper, Source *source, size_t threads, Sink *out, Tally *tally,
                Sink *rejects)
{
	Mapping mapping = {mapper, allocate(threads, sizeof(Worker)), TURN_INIT, tally, rejects};
	for (size_t i = 0; i < threads; i++) {
		mapping.workers[i].output.lane = (Lane){.sink = out, .turn = &mapping.turn};
		mapping.workers[i].state = allocate(1, mapper.type->state_size + CACHE_GAP);
	}
	for_each_block(source, threads, map_block, &mapping);
	for (size_t i = 0; i < threads; i++)
		free_worker(&mapping.workers[i], mapper.type);
	free(mapping.workers);
}
