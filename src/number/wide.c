#include "number/wide.h"

#include "base/message.h"

#include <math.h>

enum {
	/* A root needs twice the digits that it gives: 17 of them, one past the rounding. */
	QUOTIENT_LIMBS = 5,
	/* Each divisor takes up to two limbs off a quotient. */
	DIVISOR_LIMBS = 4,
};

static const uint32_t powers[LIMB_DIGITS] = {1,      10,      100,      1000,     10000,
                                             100000, 1000000, 10000000, 100000000};

static int32_t lower(int32_t a, int32_t b)
{
	return a < b ? a : b;
}
static int32_t higher(int32_t a, int32_t b)
{
	return a > b ? a : b;
}

/* The limb that holds the digit of 10^power. */
static int32_t limb_of(int32_t power)
{
	return (power >= 0 ? power : power - LIMB_DIGITS + 1) / LIMB_DIGITS;
}
static int32_t limb_end(const Wide *number)
{
	return number->exponent + number->count;
}

static uint32_t limb_at(const Wide *number, int32_t place)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.UndefReturn): no count is negative */
	return place >= number->exponent && place < limb_end(number)
	               ? number->limbs[place - number->exponent]
	               : 0;
}

static uint32_t digit_at(const Wide *number, int32_t power)
{
	return limb_at(number, limb_of(power)) / powers[power - limb_of(power) * LIMB_DIGITS] % 10;
}

/* The power of ten of the first digit of a number other than zero. */
static int32_t leading_power(const Wide *number)
{
	int32_t digit = LIMB_DIGITS - 1;
	while (number->limbs[number->count - 1] < powers[digit])
		digit--;
	return (limb_end(number) - 1) * LIMB_DIGITS + digit;
}

static void check_room(int32_t count)
{
	if (count > WIDE_LIMBS)
		fail_data("a number has grown too long to keep exact");
}

static void begin(Wide *number, bool negative, int32_t exponent, int32_t count)
{
	check_room(count);
	number->negative = negative;
	number->exponent = exponent;
	number->count = count;
	memset(number->limbs, 0, (size_t)count * sizeof *number->limbs);
}

/* Copies without the zero limbs at the ends. */
void wide_copy(Wide *to, const Wide *from)
{
	int32_t first = 0;
	int32_t end = from->count;
	while (end > 0 && from->limbs[end - 1] == 0)
		end--;
	while (first < end && from->limbs[first] == 0)
		first++;
	to->negative = from->negative && first < end;
	to->exponent = first < end ? from->exponent + first : 0;
	to->count = end - first;
	memmove(to->limbs, from->limbs + first, (size_t)to->count * sizeof *to->limbs);
}

void wide_set(Wide *to, int64_t mantissa, int32_t power)
{
	uint64_t rest = mantissa < 0 ? -(uint64_t)mantissa : (uint64_t)mantissa;
	uint64_t carry = 0;
	begin(to, mantissa < 0, limb_of(power), 4);
	for (int32_t i = 0; i < to->count; i++, rest /= LIMB_BASE) {
		carry += rest % LIMB_BASE * powers[power - to->exponent * LIMB_DIGITS];
		to->limbs[i] = (uint32_t)(carry % LIMB_BASE);
		carry /= LIMB_BASE;
	}
	wide_copy(to, to);
}

void wide_set_digits(Wide *to, bool negative, Span whole, Span fraction, int32_t power)
{
	const size_t digits = whole.size + fraction.size;
	const int32_t last = power - (int32_t)fraction.size;
	begin(to, negative, limb_of(last), (int32_t)(digits / LIMB_DIGITS) + 2);
	size_t place = (size_t)(last - to->exponent * LIMB_DIGITS);
	for (size_t i = digits; i-- > 0; place++) {
		const int digit =
			(i < whole.size ? whole.data[i] : fraction.data[i - whole.size]) - '0';
		to->limbs[place / LIMB_DIGITS] += (uint32_t)digit * powers[place % LIMB_DIGITS];
	}
	wide_copy(to, to);
}

static int compare_magnitudes(const Wide *a, const Wide *b)
{
	for (int32_t place = higher(limb_end(a), limb_end(b));
	     place-- > lower(a->exponent, b->exponent);)
		if (limb_at(a, place) != limb_at(b, place))
			return limb_at(a, place) < limb_at(b, place) ? -1 : 1;
	return 0;
}

int wide_compare(const Wide *a, const Wide *b)
{
	if (a->negative != b->negative)
		return a->negative ? -1 : 1;
	return a->negative ? compare_magnitudes(b, a) : compare_magnitudes(a, b);
}

static void add_signed(Wide *sum, const Wide *a, const Wide *b, bool b_negative)
{
	const int32_t sign = a->negative == b_negative ? 1 : -1;
	const bool swapped = sign < 0 && compare_magnitudes(a, b) < 0;
	const Wide *larger = swapped ? b : a;
	const Wide *smaller = swapped ? a : b;
	const int32_t first = lower(a->exponent, b->exponent);
	Wide result;
	begin(&result, swapped ? b_negative : a->negative, first,
	      higher(limb_end(a), limb_end(b)) - first + 1);
	int32_t carry = 0;
	for (int32_t i = 0; i < result.count; i++) {
		const int32_t limb = (int32_t)limb_at(larger, first + i) +
		                     sign * (int32_t)limb_at(smaller, first + i) + carry;
		carry = (limb >= LIMB_BASE) - (limb < 0);
		result.limbs[i] = (uint32_t)(limb - carry * LIMB_BASE);
	}
	wide_copy(sum, &result);
}

void wide_add(Wide *sum, const Wide *a, const Wide *b)
{
	add_signed(sum, a, b, b->negative);
}
void wide_subtract(Wide *difference, const Wide *a, const Wide *b)
{
	add_signed(difference, a, b, !b->negative);
}

static void carry_columns(uint64_t *columns, int32_t first, int32_t last)
{
	for (int32_t i = first; i < last; i++) {
		columns[i + 1] += columns[i] / LIMB_BASE;
		columns[i] %= LIMB_BASE;
	}
}

void wide_multiply(Wide *product, const Wide *a, const Wide *b)
{
	/* A word holds this many products of limbs, and a carry. */
	enum { ROWS_PER_CARRY = 16 };
	const int32_t count = a->count + b->count;
	uint64_t columns[WIDE_LIMBS];
	check_room(count);
	memset(columns, 0, (size_t)count * sizeof *columns);
	for (int32_t i = 0, first = 0, rows = 0; i < a->count; i++) {
		const uint32_t limb = a->limbs[i];
		if (limb == 0)
			continue;
		for (int32_t j = 0; j < b->count; j++)
			columns[i + j] += (uint64_t)limb * b->limbs[j];
		if (++rows % ROWS_PER_CARRY == 0 || i + 1 == a->count) {
			carry_columns(columns, first, i + b->count);
			first = i + 1;
		}
	}
	product->negative = a->negative != b->negative;
	product->exponent = a->exponent + b->exponent;
	product->count = count;
	for (int32_t i = 0; i < count; i++)
		product->limbs[i] = (uint32_t)columns[i];
	wide_copy(product, product);
}

void wide_scale(Wide *number, int64_t factor)
{
	Wide wide;
	wide_set(&wide, factor, 0);
	wide_multiply(number, &wide, number);
}

/* Returns whether there was a remainder. A large divisor goes digit by digit, to fit 64 bits. */
static bool divide_limbs(Wide *number, uint64_t divisor)
{
	const uint32_t step = divisor <= UINT64_MAX / LIMB_BASE ? LIMB_BASE : 10;
	uint64_t rest = 0;
	for (int32_t i = number->count; i-- > 0 && divisor > 1;) {
		uint64_t quotient = 0;
		for (uint32_t weight = LIMB_BASE / step; weight > 0; weight /= step) {
			rest = rest * step + number->limbs[i] / weight % step;
			quotient += rest / divisor * weight;
			rest %= divisor;
		}
		number->limbs[i] = (uint32_t)quotient;
	}
	return rest != 0;
}

bool wide_divide(Wide *number, uint64_t a, uint64_t b)
{
	const int32_t first = lower(lower(number->exponent, -1),
	                            limb_end(number) - QUOTIENT_LIMBS - DIVISOR_LIMBS);
	Wide result;
	begin(&result, number->negative, first, limb_end(number) - first);
	memcpy(result.limbs + (number->exponent - first), number->limbs,
	       (size_t)number->count * sizeof *number->limbs);
	const bool first_cut = divide_limbs(&result, a);
	const bool second_cut = divide_limbs(&result, b);
	wide_copy(number, &result);
	return first_cut || second_cut;
}

/* The 18 digits from that of 10^power down. It has none above that. */
static double digits_from(const Wide *number, int32_t power)
{
	const int32_t place = limb_of(power), digit = power - place * LIMB_DIGITS;
	const int64_t two_limbs =
		(int64_t)limb_at(number, place) * LIMB_BASE + limb_at(number, place - 1);
	const int64_t digits = two_limbs * powers[LIMB_DIGITS - 1 - digit] +
	                       limb_at(number, place - 2) / powers[digit] / 10;
	return (double)digits;
}

/*
 * The size of a / b as a mantissa times 10^power. It comes from floating point and is a little
 * low: 12 digits, but none below 10^last.
 */
static int64_t estimate_ratio(const Wide *a, const Wide *b, int32_t last, int32_t *power)
{
	const int32_t a_top = leading_power(a), b_top = leading_power(b);
	const double ratio = digits_from(a, a_top) / digits_from(b, b_top);
	int64_t mantissa = (int64_t)(ratio * (1 - 1e-12) * 1e14);
	for (*power = a_top - b_top - 14; *power < last && mantissa > 0; ++*power)
		mantissa /= 10;
	return mantissa;
}

/* A square root that is not too high, and what its square leaves of the number. */
typedef struct {
	Wide doubled;
	Wide rest;
} Root;

/* Adds mantissa * 10^power to the root, unless that makes it too high. */
static bool raise_root(Root *root, int64_t mantissa, int32_t power)
{
	Wide step, between, cost;
	wide_set(&step, mantissa, power);
	wide_add(&between, &root->doubled, &step);
	wide_multiply(&cost, &step, &between);
	if (wide_compare(&cost, &root->rest) > 0)
		return false;
	wide_subtract(&root->rest, &root->rest, &cost);
	wide_add(&root->doubled, &between, &step);
	return true;
}

/* Newton's step. */
static bool refine_root(Root *root, int32_t last)
{
	if (root->rest.count == 0)
		return false;
	int32_t power;
	const int64_t step = estimate_ratio(&root->rest, &root->doubled, last, &power);
	return step > 0 && raise_root(root, step, power);
}

/* Floating point only proposes digits; each step is tried exactly. */
bool wide_root(Wide *number)
{
	enum { ESTIMATED_DIGITS = 14 };
	if (number->count == 0)
		return false;
	const int32_t top = leading_power(number);
	const int32_t root_top = (top >= 0 ? top : top - 1) / 2;
	const int32_t last = lower(-1, root_top - SIGNIFICANT_DIGITS);
	/* Lower limbs cannot change the digits that are kept. */
	const int32_t idle_limbs = higher(limb_of(2 * last) - number->exponent, 0);
	memset(number->limbs, 0, (size_t)idle_limbs * sizeof *number->limbs);
	Root root;
	wide_set(&root.doubled, 0, 0);
	wide_copy(&root.rest, number);
	raise_root(&root, (int64_t)(sqrt(digits_from(number, 2 * root_top + 1)) * 1e6) - 2,
	           root_top - ESTIMATED_DIGITS);
	while (refine_root(&root, last) || raise_root(&root, 1, last))
		continue;
	wide_set(number, 5, -1);
	wide_multiply(number, number, &root.doubled);
	return idle_limbs > 0 || root.rest.count > 0;
}

void wide_round(Wide *number, int32_t last, Rounding rounding)
{
	Wide dropped, half;
	wide_copy(&dropped, number);
	int32_t digits = last - number->exponent * LIMB_DIGITS;
	for (int32_t i = 0; i < number->count && digits > 0; i++, digits -= LIMB_DIGITS)
		number->limbs[i] -=
			digits < LIMB_DIGITS ? number->limbs[i] % powers[digits] : number->limbs[i];
	wide_copy(number, number);
	wide_subtract(&dropped, &dropped, number);
	wide_set(&half, dropped.negative ? -5 : 5, last - 1);
	if (dropped.count > 0 &&
	    rounds_away(rounding, dropped.negative, compare_magnitudes(&dropped, &half),
	                digit_at(number, last) % 2 == 1)) {
		wide_add(&half, &half, &half);
		wide_add(number, number, &half);
	}
}

static void round_significant(Wide *number, bool cut_off)
{
	if (number->count > 0)
		wide_round(number, lower(0, leading_power(number) - SIGNIFICANT_DIGITS + 1),
		           cut_off ? ROUND_HALF_AWAY : ROUND_HALF_EVEN);
}

/* Moves mantissa * 10^power divisors from the rest to the quotient, if the rest has as many. */
static bool raise_quotient(Wide *quotient, Wide *rest, const Wide *divisor, int64_t mantissa,
                           int32_t power)
{
	Wide step, cost;
	wide_set(&step, rest->negative == divisor->negative ? mantissa : -mantissa, power);
	wide_multiply(&cost, &step, divisor);
	if (compare_magnitudes(&cost, rest) > 0)
		return false;
	wide_subtract(rest, rest, &cost);
	wide_add(quotient, quotient, &step);
	return true;
}

void wide_divide_down_to(Wide *quotient, Wide *rest, const Wide *divisor, int32_t last)
{
	wide_set(quotient, 0, 0);
	while (rest->count > 0) {
		int32_t power;
		const int64_t step = estimate_ratio(rest, divisor, last, &power);
		if (!(step > 0 && raise_quotient(quotient, rest, divisor, step, power)) &&
		    !raise_quotient(quotient, rest, divisor, 1, last))
			return;
	}
}

void wide_quotient(Wide *quotient, const Wide *a, const Wide *b)
{
	Wide rest;
	wide_copy(&rest, a);
	const int32_t top = a->count ? leading_power(a) - leading_power(b) : 0;
	wide_divide_down_to(quotient, &rest, b, lower(-1, top - SIGNIFICANT_DIGITS - 1));
	round_significant(quotient, rest.count > 0);
}

int32_t wide_places(const Wide *number)
{
	if (number->exponent >= 0)
		return 0;
	int32_t places = -number->exponent * LIMB_DIGITS;
	for (uint32_t limb = number->limbs[0]; limb % 10 == 0; limb /= 10)
		places--;
	return places;
}

int32_t wide_digits(const Wide *number)
{
	return (number->count ? higher(leading_power(number), 0) : 0) + 1 + wide_places(number);
}

bool wide_mantissa(const Wide *number, int32_t most_digits, int64_t *mantissa)
{
	const int32_t last = -wide_places(number), top = number->count ? leading_power(number) : 0;
	if (top - last >= most_digits)
		return false;
	int64_t digits = 0;
	for (int32_t power = top; power >= last; power--)
		digits = digits * 10 + digit_at(number, power);
	*mantissa = number->negative ? -digits : digits;
	return true;
}

char *wide_write(char *to, const Wide *number)
{
	*to = '-';
	to += number->negative;
	char *const end = to + wide_digits(number) + (number->exponent < 0);
	const int32_t top = number->count ? higher(leading_power(number), 0) : 0;
	size_t zeros = LIMB_DIGITS - 1 - (size_t)top % LIMB_DIGITS;
	for (int32_t place = limb_of(top); to < end; place--, zeros = 0) {
		if (place == -1)
			*to++ = '.';
		uint32_t limb = limb_at(number, place);
		for (size_t i = LIMB_DIGITS - zeros; i-- > 0; limb /= 10)
			to[i] = (char)('0' + limb % 10);
		to += LIMB_DIGITS - zeros;
	}
	return end;
}

void wide_format(Buffer *to, const Wide *number)
{
	buffer_end_at(to, wide_write(buffer_room(to, (size_t)wide_digits(number) + 2), number));
}

void wide_format_rounded(Buffer *to, const Wide *number, bool cut_off)
{
	Wide kept;
	wide_copy(&kept, number);
	round_significant(&kept, cut_off);
	wide_format(to, &kept);
}

void wide_format_root(Buffer *to, bool negative, const Wide *a, const Wide *b)
{
	Wide root, rest;
	wide_copy(&rest, a);
	const int32_t top = a->count ? leading_power(a) - leading_power(b) : 0;
	wide_divide_down_to(&root, &rest, b, lower(-2, top - 2 * (SIGNIFICANT_DIGITS + 2)));
	const bool cut_off = wide_root(&root) || rest.count > 0;
	root.negative = negative;
	wide_format_rounded(to, &root, cut_off);
}
