/* median and pNN: every value is kept, and two neighbours are interpolated as R's type 7 does. */
#include "aggregate/aggregate.h"

#include "base/hash.h"

#include <stdlib.h>

/* The values at `rank` and the next one, counted from 0 in ascending order. */
typedef struct {
	uint64_t rank;
	uint32_t fraction; /* of the way to the next one, out of WHOLE_QUANTILE */
	Decimal values[2];
	uint64_t seen;
	Store store;
} Pick;

ALWAYS_INLINE void keep(Chain *values, Decimal value, Store *store)
{
	Decimal kept = is_wide(value) ? NO_DECIMAL : value;
	if (UNLIKELY(is_wide(value)))
		decimal_assign(&kept, value, &store->collections);
	memcpy(chain_take(values, sizeof kept, &store->collections), &kept, sizeof kept);
}

static void add(const Feed *feed)
{
	const Feed own = *feed;
	for (size_t i = 0; i < own.count; i++)
		if (own.numbers[own.rows[i]] != NO_DECIMAL)
			keep(state_at(&own, i), own.numbers[own.rows[i]], own.store);
}

static void save(const void *state, Tokens *tokens)
{
	const Chain *values = state;
	for (const Link *link = values->first; link; link = link->next) {
		const Decimal *numbers = (const Decimal *)(const void *)link->bytes;
		for (size_t i = 0; i < link_bytes(values, link).size / sizeof *numbers; i++)
			save_decimal(tokens, 1, numbers[i]);
	}
}

static bool load(void *state, uint64_t count, Span text, Store *store)
{
	Decimal value = decimal_parse_short(text);
	if (count != 1 ||
	    (value == NO_DECIMAL &&
	     decimal_parse(text, WIDE_INPUT_DIGITS, &store->collections, &value) != NUMBER_OK))
		return false;
	memcpy(chain_take(state, sizeof value, &store->collections), &value, sizeof value);
	return true;
}

static void aim(Pick *pick, uint64_t count, uint32_t quantile)
{
	const uint64_t rest = (count - 1) % WHOLE_QUANTILE * quantile;
	pick->rank = (count - 1) / WHOLE_QUANTILE * quantile + rest / WHOLE_QUANTILE;
	pick->fraction = (uint32_t)(rest % WHOLE_QUANTILE);
}

/* Moves the values below `limit` to the front, with no branch to mispredict; returns how many. */
static size_t gather_below(Decimal *values, size_t count, Decimal limit)
{
	size_t below = 0;
	for (size_t i = 0; i < count; i++) {
		const Decimal value = values[i];
		values[i] = values[below];
		values[below] = value;
		below += value < limit;
	}
	return below;
}

/* Puts the value of that rank in its place, and no smaller one after it. They share one tag. */
static void select_rank(Decimal *values, size_t count, size_t rank)
{
	while (count > 1) {
		const Decimal pivot = values[(hash_words(count, rank) >> 32) * count >> 32];
		size_t below = gather_below(values, count, pivot);
		if (rank < below) {
			count = below;
			continue;
		}
		if (below == 0 && rank < (below = gather_below(values, count, pivot + 1)))
			return;
		values += below;
		count -= below;
		rank -= below;
	}
}

static bool give_one_tag(Decimal *values, size_t count)
{
	int64_t tag = 0;
	for (size_t i = 0; i < count; i++)
		tag = decimal_tag(values[i]) > tag ? decimal_tag(values[i]) : tag;
	for (size_t i = 0; i < count; i++)
		if (decimal_tag(values[i]) != tag && !decimal_retag(&values[i], tag))
			return false;
	return tag != WIDE_TAG && count < UINT32_MAX;
}

static int by_value(const void *a, const void *b)
{
	return decimal_compare_unlike(*(const Decimal *)a, *(const Decimal *)b);
}

static void pick_in_memory(Pick *pick, const Result *result)
{
	const Chain *chain = result->state;
	result->scratch->size = 0;
	for (const Link *link = chain->first; link; link = link->next)
		buffer_add(result->scratch, link_bytes(chain, link));
	Decimal *values = (Decimal *)(void *)result->scratch->data;
	const size_t count = result->scratch->size / sizeof *values;
	aim(pick, count, result->parameter);
	const size_t rank = (size_t)pick->rank;
	if (give_one_tag(values, count)) {
		select_rank(values, count, rank);
		for (size_t i = rank + 2; i < count; i++)
			values[rank + 1] =
				values[i] < values[rank + 1] ? values[i] : values[rank + 1];
	} else {
		qsort(values, count, sizeof *values, by_value);
	}
	pick->values[0] = values[rank];
	pick->values[1] = values[min_size(rank + 1, count - 1)];
}

static void count_spilled(void *context, uint64_t count, Span text)
{
	(void)text;
	*(uint64_t *)context += count;
}

static void pick_spilled(void *context, uint64_t count, Span text)
{
	Pick *pick = context;
	if (pick->seen - pick->rank < 2)
		(void)load_decimal(text, &pick->store, &pick->values[pick->seen - pick->rank]);
	pick->seen += count;
}

static void interpolate(Buffer *out, const Pick *pick)
{
	Wide low, step, fraction;
	decimal_widen(&low, pick->values[0]);
	decimal_widen(&step, pick->values[1]);
	wide_subtract(&step, &step, &low);
	wide_set(&fraction, pick->fraction, -QUANTILE_DIGITS);
	wide_multiply(&step, &step, &fraction);
	wide_add(&low, &low, &step);
	wide_format(out, &low);
}

static void finish(const Result *result)
{
	Pick pick = {0};
	if (result->spilled) {
		uint64_t count = 0;
		visit_spilled(result->spilled, count_spilled, &count);
		aim(&pick, count, result->parameter);
		visit_spilled(result->spilled, pick_spilled, &pick);
	} else if (((const Chain *)result->state)->first) {
		pick_in_memory(&pick, result);
	}
	if (pick.fraction == 0)
		decimal_format(&result->out->buffer, pick.values[0]);
	else
		interpolate(&result->out->buffer, &pick);
	arena_free(&pick.store.values);
}

static void finish_median(const Result *result)
{
	Result halfway = *result;
	halfway.parameter = WHOLE_QUANTILE / 2;
	finish(&halfway);
}

static const Accumulator accumulator = {sizeof(Chain), READS_NUMBER, SPILLS_BY_NUMBER,
                                        add,           save,         load};

const Aggregate median_aggregate = {"median", &accumulator, finish_median, false};
const Aggregate percentile_aggregate = {"pNN", &accumulator, finish, false};
