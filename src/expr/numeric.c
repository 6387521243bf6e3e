#include "expr/numeric.h"

#include "counters/write/builtin.h"
#include "number/arithmetic.h"

static const Fault too_long = {LONG_NUMBER, "a result of more than 1000 digits", NULL};
static const Fault bad_places = {BAD_ARGUMENT, "an impossible number of places",
                                 "give a whole number from -1000 to 1000, as in {f}({x}, 2)"};

static const Fault *round_to(const Call *call, int64_t places, Rounding rounding, Decimal *result)
{
	const Calculation outcome = decimal_round(call->arguments[0].number, (int32_t)places,
	                                          rounding, call->arena, result);
	return outcome == CALCULATED ? NULL : &too_long;
}

/* Half away from zero, to the places of the second argument, or to none. */
static const Fault *round_as_asked(const Call *call, int64_t *places, Decimal *result)
{
	*places = 0;
	if (call->count > 1 && (!decimal_to_count(call->arguments[1].number, places) ||
	                        *places < -MOST_DIGITS || *places > MOST_DIGITS))
		return &bad_places;
	return round_to(call, *places, ROUND_HALF_AWAY, result);
}

const Fault *apply_round(const Call *call, Value *result)
{
	int64_t places;
	return round_as_asked(call, &places, &result->number);
}

/* `number` has no more places than that. */
static Span with_places(Span number, size_t places, Arena *arena)
{
	const char *point = memchr(number.data, '.', number.size);
	const size_t whole = point ? (size_t)(point - number.data) : number.size;
	const size_t size = whole + 1 + places;
	if (size == number.size)
		return number;
	char *const text = arena_take(arena, size);
	memset(text, '0', size);
	memcpy(text, number.data, number.size);
	text[whole] = '.';
	return (Span){text, size};
}

const Fault *apply_fixed(const Call *call, Value *result)
{
	int64_t places;
	Decimal rounded;
	const Fault *fault = round_as_asked(call, &places, &rounded);
	if (fault)
		return fault;
	const Span text = decimal_text(rounded, call->arena);
	result->text = places > 0 ? with_places(text, (size_t)places, call->arena) : text;
	return NULL;
}

const Fault *apply_floor(const Call *call, Value *result)
{
	return round_to(call, 0, ROUND_FLOOR, &result->number);
}

const Fault *apply_ceil(const Call *call, Value *result)
{
	return round_to(call, 0, ROUND_CEILING, &result->number);
}

const Fault *apply_abs(const Call *call, Value *result)
{
	const Decimal number = call->arguments[0].number;
	const bool is_negative = decimal_compare(number, narrow_decimal(0, 0)) < 0;
	result->number = is_negative ? decimal_negated(number, call->arena) : number;
	return NULL;
}

static Decimal extreme_argument(const Call *call, bool greatest)
{
	Decimal kept = NO_DECIMAL;
	for (size_t i = 0; i < call->count; i++)
		decimal_keep_extreme(&kept, call->arguments[i].number, greatest, call->arena);
	return kept;
}

const Fault *apply_min(const Call *call, Value *result)
{
	result->number = extreme_argument(call, false);
	return NULL;
}

const Fault *apply_max(const Call *call, Value *result)
{
	result->number = extreme_argument(call, true);
	return NULL;
}
