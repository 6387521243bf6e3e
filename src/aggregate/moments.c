/* mean, var and stddev (of a sample): a count and exact sums, which are divided once. */
#include "aggregate/aggregate.h"

typedef struct {
	uint64_t count;
	Decimal sum;
} Mean;

static void add_mean(const Feed *feed)
{
	const Feed own = *feed;
	size_t i = 0;
	for (; i < own.count; i++) {
		Mean *mean = state_at(&own, i);
		const Decimal value = own.numbers[own.rows[i]];
		if (!decimal_add_alike(&mean->sum, value))
			break;
		mean->count += value != NO_DECIMAL;
	}
	for (; i < own.count; i++) {
		Mean *mean = state_at(&own, i);
		const Decimal value = own.numbers[own.rows[i]];
		mean->count += value != NO_DECIMAL;
		decimal_add(&mean->sum, value, &own.store->values);
	}
}

static void save_mean(const void *state, Tokens *tokens)
{
	const Mean *mean = state;
	save_decimal(tokens, mean->count, mean->sum);
}

static bool load_mean(void *state, uint64_t count, Span text, Store *store)
{
	Mean *mean = state;
	Decimal sum;
	if (!load_decimal(text, store, &sum))
		return false;
	decimal_add(&mean->sum, sum, &store->values);
	return add_count(&mean->count, count);
}

static void finish_mean(const Result *result)
{
	const Mean *mean = result->state;
	if (mean->count == 0)
		return;
	Wide quotient;
	decimal_widen(&quotient, mean->sum);
	const bool cut_off = wide_divide(&quotient, mean->count, 1);
	wide_format_rounded(&result->out->buffer, &quotient, cut_off);
}

static const Accumulator mean_accumulator = {sizeof(Mean), READS_NUMBER, NEVER_SPILLS,
                                             add_mean,     save_mean,    load_mean};

const Aggregate mean_aggregate = {"mean", &mean_accumulator, finish_mean, false};

typedef struct {
	uint64_t count;
	Decimal sum;
	Decimal squares;
} Moments;

static void add(const Feed *feed)
{
	for (size_t i = 0; i < feed->count; i++) {
		Moments *moments = state_at(feed, i);
		const Decimal value = feed->numbers[feed->rows[i]];
		if (value == NO_DECIMAL)
			continue;
		moments->count++;
		decimal_add(&moments->sum, value, &feed->store->values);
		decimal_add_square(&moments->squares, value, &feed->store->values);
	}
}

static void save(const void *state, Tokens *tokens)
{
	const Moments *moments = state;
	if (moments->count == 0)
		return;
	tokens->scratch.size = 0;
	decimal_format(&tokens->scratch, moments->sum);
	buffer_add_byte(&tokens->scratch, ' ');
	decimal_format(&tokens->scratch, moments->squares);
	tokens->add(tokens, moments->count, buffer_span(&tokens->scratch));
}

/* count * squares - sum^2, which no real values make negative. */
static void find_spread(Wide *spread, const Moments *moments)
{
	Wide factor;
	decimal_widen(spread, moments->squares);
	wide_set(&factor, (int64_t)moments->count, 0);
	wide_multiply(spread, spread, &factor);
	decimal_widen(&factor, moments->sum);
	wide_multiply(&factor, &factor, &factor);
	wide_subtract(spread, spread, &factor);
}

static bool load(void *state, uint64_t count, Span text, Store *store)
{
	Moments *moments = state;
	Moments part = {.count = count};
	Wide spread;
	if (!load_decimal(span_cut(&text, ' '), store, &part.sum) ||
	    !load_decimal(text, store, &part.squares))
		return false;
	find_spread(&spread, &part);
	decimal_add(&moments->sum, part.sum, &store->values);
	decimal_add(&moments->squares, part.squares, &store->values);
	return !spread.negative && add_count(&moments->count, count);
}

static void finish(const Result *result, bool takes_root)
{
	const Moments *moments = result->state;
	if (moments->count < 2)
		return;
	Wide spread;
	find_spread(&spread, moments);
	bool cut_off = wide_divide(&spread, moments->count, moments->count - 1);
	if (takes_root)
		cut_off |= wide_root(&spread);
	wide_format_rounded(&result->out->buffer, &spread, cut_off);
}

static void finish_var(const Result *result)
{
	finish(result, false);
}
static void finish_stddev(const Result *result)
{
	finish(result, true);
}

static const Accumulator accumulator = {
	sizeof(Moments), READS_NUMBER, NEVER_SPILLS, add, save, load};

const Aggregate var_aggregate = {"var", &accumulator, finish_var, false};
const Aggregate stddev_aggregate = {"stddev", &accumulator, finish_stddev, false};
