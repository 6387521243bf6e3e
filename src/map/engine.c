#include "map/engine.h"

#include "base/utf8.h"
#include "counters/write/matches.h"
#include "input/decoder.h"

#include <stdlib.h>

typedef struct {
	Sink folder;   /* from `unfolded` to `lane` */
	Lane unfolded; /* what the mapper writes to under --lower */
	Lane lane;
	Decoder decoder;
	Buffer lines;
	Matches matches;
	void *state; /* the mapper's */
	char apart[CACHE_GAP];
} Worker;

typedef struct {
	const Stage *stage;
	const MapPlan *plan;
	Worker *workers;
	Turn turn;
} Mapping;

static void write_folded(Sink *sink, Span lines)
{
	Lane *lane = &((Worker *)sink)->lane;
	utf8_add_lower(&lane->buffer, lines);
	lane_relieve(lane);
}

/* --count sees lines as they were written, but for repeated headers. */
static void count_matches(Matches *matches, const CountRules *rules, Span lines,
                          const Fields *headers)
{
	for (size_t next = 0; lines.size > 0;) {
		if (next < headers->count && headers->items[next].data == lines.data)
			lines = span_after(lines, headers->items[next++].size + 1);
		else
			matches_count_all(matches, rules, span_cut(&lines, '\n'));
	}
}

static void map_batch(const Mapper *mapper, Worker *worker, MapOutput *output)
{
	const Rows *rows = &worker->decoder.rows;
	if (mapper->type->map_rows) {
		mapper->type->map_rows(mapper->plan, worker->state, rows, output);
		return;
	}
	Lane lines = {.buffer = {worker->lines.data, 0, worker->lines.capacity}};
	print_rows(rows, &(MapOutput){&lines, output->bad, output->warnings});
	worker->lines = lines.buffer;
	mapper->type->map_lines(mapper->plan, worker->state, buffer_span(&lines.buffer),
	                        output->lane);
}

static bool needs_decoding(const Dialect *dialect)
{
	return !is_plain_tsv(dialect) || dialect->has_header || dialect->numbers.decimal_mark;
}

/* The part of a block's work that needs input order. */
static void settle_block(const Mapping *mapping, Decoder *decoder, const Block *block)
{
	const Stage *stage = mapping->stage;
	stage->tally->measures[RECORDS_IN] += decoder->records;
	stage->tally->measures[EMPTY_LINES] += decoder->empty_lines;
	stage->tally->measures[HEADER_LINES] += decoder->headers.count;
	bad_settle(&decoder->bad, block, &stage->bad, stage->tally);
	warn_of_separator(block, mapping->plan->mapper.columns.items->kind != SELECT_LINE);
	warnings_give(&decoder->warnings, block);
}

static void map_block(void *context, size_t index, const Block *block)
{
	Mapping *mapping = context;
	const Mapper *mapper = &mapping->plan->mapper;
	Worker *worker = &mapping->workers[index];
	Decoder *decoder = &worker->decoder;
	MapOutput output = {mapping->plan->lowers ? &worker->unfolded : &worker->lane,
	                    &decoder->bad, &decoder->warnings};
	worker->lane.ticket = block->number;
	decoder_begin(decoder, block);
	if (mapper->type->map_lines && !needs_decoding(block->input->dialect)) {
		mapper->type->map_lines(mapper->plan, worker->state, block->text, output.lane);
		decoder->records = block->lines;
	} else {
		while (decoder_next(decoder))
			map_batch(mapper, worker, &output);
	}
	lane_flush(&worker->unfolded);
	if (mapping->stage->counts.count > 0) {
		count_matches(&worker->matches, &mapping->stage->counts, block->text,
		              &decoder->headers);
		matches_settle(&worker->matches, mapping->stage->tally);
	}
	turn_wait(&mapping->turn, block->number);
	settle_block(mapping, decoder, block);
	lane_finish(&worker->lane);
}

static void free_worker(Worker *worker, const MapperType *type)
{
	if (type->release)
		type->release(worker->state);
	free(worker->state);
	decoder_free(&worker->decoder);
	matches_free(&worker->matches);
	buffer_free(&worker->lines);
	buffer_free(&worker->unfolded.buffer);
	buffer_free(&worker->lane.buffer);
}

void map_source(const Stage *stage, const MapPlan *plan, Source *source, size_t threads, Sink *out)
{
	const Mapper *mapper = &plan->mapper;
	Mapping mapping = {stage, plan, allocate(threads, sizeof(Worker)), TURN_INIT};
	for (Worker *worker = mapping.workers; worker < mapping.workers + threads; worker++) {
		worker->folder.write = write_folded;
		worker->unfolded.sink = &worker->folder;
		worker->lane = (Lane){.sink = out, .turn = &mapping.turn};
		worker->decoder.wanted = &mapper->columns;
		worker->decoder.keeps_empty_rows = mapper->type->takes_empty_rows;
		worker->state = allocate(1, mapper->type->state_size + CACHE_GAP);
	}
	for_each_block(source, threads, map_block, &mapping);
	for (size_t i = 0; i < threads; i++)
		free_worker(&mapping.workers[i], mapper->type);
	free(mapping.workers);
}
