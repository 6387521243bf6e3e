/* median, pNN, iqr and mad: every value is kept, and neighbours are interpolated as R's type 7. */
#include "aggregate/aggregate.h"

#include "base/hash.h"
#include "number/arithmetic.h"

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

static void pick_in_memory(Pick *pick, Decimal *values, size_t count)
{
	const size_t rank = (size_t)pick->rank;
	const bool has_one_tag = give_one_tag(values, count);
	if (has_one_tag)
		select_rank(values, count, rank);
	else
		qsort(values, count, sizeof *values, by_value);
	Decimal next = values[min_size(rank + 1, count - 1)];
	for (size_t i = rank + 2; i < count && has_one_tag; i++)
		next = values[i] < next ? values[i] : next;
	pick->values[0] = values[rank];
	pick->values[1] = next;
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

/* A group's values, which finishing may reorder. */
typedef struct {
	const Spool *spilled; /* in ascending order; if NULL, they are in the array */
	Decimal *array;
	uint64_t count;
} Values;

static Values values_of(const Result *result)
{
	Values values = {.spilled = result->spilled};
	if (result->spilled) {
		visit_spilled(result->spilled, count_spilled, &values.count);
		return values;
	}
	const Chain *chain = result->state;
	result->scratch->size = 0;
	for (const Link *link = chain->first; link; link = link->next)
		buffer_add(result->scratch, link_bytes(chain, link));
	values.array = (Decimal *)(void *)result->scratch->data;
	values.count = result->scratch->size / sizeof(Decimal);
	return values;
}

/* There must be values. Free pick->store.loaded. */
static void pick_quantile(Pick *pick, const Values *values, uint32_t quantile)
{
	*pick = (Pick){0};
	aim(pick, values->count, quantile);
	if (values->spilled)
		visit_spilled(values->spilled, pick_spilled, pick);
	else
		pick_in_memory(pick, values->array, (size_t)values->count);
}

/* Moves `low` that share of WHOLE_QUANTILE toward `high`. */
static void interpolate(Wide *low, const Wide *high, uint32_t share)
{
	Wide step, fraction;
	wide_subtract(&step, high, low);
	wide_set(&fraction, share, -QUANTILE_DIGITS);
	wide_multiply(&step, &fraction, &step);
	wide_add(low, low, &step);
}

static void widen_pick(Wide *to, const Pick *pick)
{
	Wide high;
	decimal_widen(to, pick->values[0]);
	decimal_widen(&high, pick->values[1]);
	interpolate(to, &high, pick->fraction);
}

static void find_quantile(Wide *found, const Values *values, uint32_t quantile)
{
	Pick pick;
	pick_quantile(&pick, values, quantile);
	widen_pick(found, &pick);
	arena_free(&pick.store.loaded);
}

static void finish(const Result *result)
{
	const Values values = values_of(result);
	if (values.count == 0)
		return;
	Pick pick;
	pick_quantile(&pick, &values, result->parameter);
	if (pick.fraction == 0) {
		decimal_format(&result->out->buffer, pick.values[0]);
	} else {
		Wide between;
		widen_pick(&between, &pick);
		wide_format(&result->out->buffer, &between);
	}
	arena_free(&pick.store.loaded);
}

static void finish_iqr(const Result *result)
{
	const Values values = values_of(result);
	if (values.count == 0)
		return;
	Wide low, high;
	find_quantile(&low, &values, WHOLE_QUANTILE / 4);
	find_quantile(&high, &values, WHOLE_QUANTILE / 4 * 3);
	wide_subtract(&high, &high, &low);
	wide_format(&result->out->buffer, &high);
}

/* Reads sorted values, one after another. */
typedef struct {
	const Values *values;
	uint64_t next; /* a place in the array, or the spool's first byte that is not in `text` */
	Buffer text;
	size_t used; /* of `text` */
	Store store;
} Cursor;

static Span next_line(Cursor *cursor)
{
	enum { STRETCH = 64 * KIB };
	const Spool *spool = cursor->values->spilled;
	Buffer *text = &cursor->text;
	if (text->size == cursor->used ||
	    !span_has(span_after(buffer_span(text), cursor->used), '\n')) {
		cursor->next -= text->size - cursor->used;
		const size_t size = spool->size - cursor->next < STRETCH
		                            ? (size_t)(spool->size - cursor->next)
		                            : STRETCH;
		text->size = cursor->used = 0;
		spool_read(spool, buffer_room(text, size), size, cursor->next);
		text->size = size;
		cursor->next += size;
	}
	Span rest = span_after(buffer_span(text), cursor->used);
	const Span line = span_cut(&rest, '\n');
	cursor->used += line.size + 1;
	return line;
}

/* Valid until the next call. */
static Decimal next_value(Cursor *cursor)
{
	if (!cursor->values->spilled)
		return cursor->values->array[cursor->next++];
	Span line = next_line(cursor);
	Decimal value = NO_DECIMAL;
	arena_reset(&cursor->store.loaded);
	(void)load_decimal(span_cut(&line, '\t'), &cursor->store, &value);
	return value;
}

static void cursor_free(Cursor *cursor)
{
	buffer_free(&cursor->text);
	store_free(&cursor->store);
}

/*
 * The distance of that rank from `centre`. The values that are no further off lie side by side,
 * so a window of as many slides up the sorted values until its upper end is the further one.
 */
static void find_distance(Wide *distance, const Values *values, const Wide *centre, uint64_t rank)
{
	Cursor lower = {.values = values}, upper = {.values = values};
	for (uint64_t i = 0; i < rank; i++)
		next_value(&upper);
	for (uint64_t i = rank; i < values->count; i++) {
		Wide below, above;
		decimal_widen(&below, next_value(&lower));
		wide_subtract(&below, centre, &below);
		decimal_widen(&above, next_value(&upper));
		wide_subtract(&above, &above, centre);
		if (wide_compare(&above, &below) >= 0) {
			if (i == rank || wide_compare(&above, distance) < 0)
				wide_copy(distance, &above);
			break;
		}
		wide_copy(distance, &below);
	}
	cursor_free(&lower);
	cursor_free(&upper);
}

/* Turns each value into its distance from `centre`; false, with none changed, unless all fit. */
static bool make_distances(Decimal *values, size_t count, const Wide *centre)
{
	const int32_t places = wide_places(centre);
	int64_t mantissa;
	if (places > NARROW_PLACES || !wide_mantissa(centre, NARROW_DIGITS, &mantissa))
		return false;
	const Decimal middle = narrow_decimal(mantissa, (size_t)places);
	Decimal above, below;
	for (size_t i = 0; i < count; i++)
		if (!decimal_calculate_narrow('-', values[i], middle, &above) ||
		    !decimal_calculate_narrow('-', middle, values[i], &below))
			return false;
	for (size_t i = 0; i < count; i++) {
		(void)decimal_calculate_narrow('-', values[i], middle, &above);
		values[i] = narrow_decimal((int64_t)magnitude_of(above), (size_t)places_of(above));
	}
	return true;
}

static void finish_mad(const Result *result)
{
	const Values values = values_of(result);
	if (values.count == 0)
		return;
	Wide median, low, high;
	find_quantile(&median, &values, WHOLE_QUANTILE / 2);
	if (!values.spilled && make_distances(values.array, (size_t)values.count, &median)) {
		find_quantile(&low, &values, WHOLE_QUANTILE / 2);
	} else {
		if (!values.spilled)
			qsort(values.array, (size_t)values.count, sizeof(Decimal), by_value);
		find_distance(&low, &values, &median, (values.count - 1) / 2);
		find_distance(&high, &values, &median, values.count / 2);
		interpolate(&low, &high, WHOLE_QUANTILE / 2);
	}
	wide_format(&result->out->buffer, &low);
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
const Aggregate iqr_aggregate = {"iqr", &accumulator, finish_iqr, false};
const Aggregate mad_aggregate = {"mad", &accumulator, finish_mad, false};
