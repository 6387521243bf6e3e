/* mean: kept as a count and an exact sum, and divided once. */
#include "aggregate/aggregate.h"

typedef struct {
	uint64_t count;
	Decimal sum;
} Mean;

static void add(const Feed *feed)
{
	const Feed own = *feed;
	for (size_t i = 0; i < own.count; i++) {
		Mean *mean = state_at(&own, i);
		const Decimal value = own.numbers[own.rows[i]];
		mean->count += value != NO_DECIMAL;
		decimal_add(&mean->sum, value, &own.store->values);
	}
}

static void save(const void *state, Tokens *tokens)
{
	const Mean *mean = state;
	save_decimal(tokens, mean->count, mean->sum);
}

static bool load(void *state, uint64_t count, Span text, Store *store)
{
	Mean *mean = state;
	Decimal sum;
	if (!load_decimal(text, store, &sum))
		return false;
	decimal_add(&mean->sum, sum, &store->values);
	return add_count(&mean->count, count);
}

static void finish(const Result *result)
{
	const Mean *mean = result->state;
	if (mean->count == 0)
		return;
	Wide quotient;
	decimal_widen(&quotient, mean->sum);
	const bool cut_off = wide_divide(&quotient, mean->count, 1);
	wide_format_rounded(&result->out->buffer, &quotient, cut_off);
}

static const Accumulator accumulator = {sizeof(Mean), READS_NUMBER, NEVER_SPILLS, add, save, load};

const Aggregate mean_aggregate = {"mean", &accumulator, finish, false};
