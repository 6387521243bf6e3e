/* distinct, unique and mode: the aggregates of a group's distinct values. */
#include "aggregate/multiset.h"

typedef struct {
	Buffer *out;
	size_t start;
	uint64_t count;
} Mode;

static void save(const void *state, Tokens *tokens)
{
	multiset_visit_sorted(state, &tokens->scratch, save_token, tokens);
}

static bool load(void *state, uint64_t count, Span text, Store *store)
{
	return text.size > 0 && multiset_add(state, text, count, &store->collections);
}

static void count_one(void *context, uint64_t count, Span text)
{
	(void)count;
	(void)text;
	++*(uint64_t *)context;
}

uint64_t count_distinct(const Result *result, const Multiset *set)
{
	uint64_t count = set->count;
	if (result->spilled)
		visit_distinct(result, set, count_one, &count);
	return count;
}

static void finish_distinct(const Result *result)
{
	buffer_add_count(&result->out->buffer, count_distinct(result, result->state));
}

static void finish_unique(const Result *result)
{
	visit_distinct(result, result->state, add_to_comma_list, &(CommaList){result->out, false});
}

static void keep_commonest(void *context, uint64_t count, Span text)
{
	Mode *mode = context;
	if (count <= mode->count)
		return;
	mode->count = count;
	mode->out->size = mode->start;
	buffer_add(mode->out, text);
}

static void finish_mode(const Result *result)
{
	visit_distinct(result, result->state, keep_commonest,
	               &(Mode){&result->out->buffer, result->out->buffer.size, 0});
}

static const Accumulator accumulator = {sizeof(Multiset),  READS_TEXT, SPILLS_BY_TEXT,
                                        multiset_add_feed, save,       load};

const Aggregate distinct_aggregate = {"distinct", &accumulator, finish_distinct, false};
const Aggregate unique_aggregate = {"unique", &accumulator, finish_unique, false};
const Aggregate mode_aggregate = {"mode", &accumulator, finish_mode, false};
