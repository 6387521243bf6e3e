#include "input/numbers.h"

#include "base/message.h"
#include "base/scan.h"

#include <stdlib.h>

enum { GROUP = 3, MOST_SPELLINGS = 3, SPACES = 2 };

/* The spellings in a row look alike, so an example with one stands for all. */
static const char *const marks[][MOST_SPELLINGS + 1] = {
	{"."}, {","}, [SPACES] = {" ", "\xc2\xa0", "\xe2\x80\xaf"}, {"'", "\xe2\x80\x99"}, {NULL}};

static const char *const minus[] = {"-", "\xe2\x88\x92", NULL};

static const char *const *thousands_mark;
static char decimal_mark;
static Span unit; /* such as a currency; empty if the example has none */

/* The text that these helpers read ends with a tab, LF or NUL, which stops them. */
static size_t digits_at(const char *at)
{
	size_t count = 0;
	while (is_digit(at[count]))
		count++;
	return count;
}

static size_t mark_at(const char *at, const char *const *spellings)
{
	for (; *spellings; spellings++)
		if (*at == **spellings && strncmp(at, *spellings, strlen(*spellings)) == 0)
			return strlen(*spellings);
	return 0;
}

static void copy_bytes(char **out, const char **at, size_t count)
{
	while (count--)
		*(*out)++ = *(*at)++;
}

/* Copies digits without their thousands marks. */
static void copy_integer(char **out, const char **at)
{
	const size_t leading = digits_at(*at);
	const bool may_group = leading > 0 && leading <= GROUP && **at != '0';
	copy_bytes(out, at, leading);
	for (size_t mark; may_group && (mark = mark_at(*at, thousands_mark)) > 0 &&
	                  digits_at(*at + mark) == GROUP;) {
		*at += mark;
		copy_bytes(out, at, GROUP);
	}
}

static size_t sign_at(const char *at)
{
	return is_digit(*at) ? 0 : *at == '+' ? 1 : mark_at(at, minus);
}

static void copy_exponent(char **out, const char **at)
{
	if (**at != 'e' && **at != 'E')
		return;
	const size_t sign = sign_at(*at + 1), digits = digits_at(*at + 1 + sign);
	if (digits == 0)
		return;
	copy_bytes(out, at, 1);
	if (sign > 0)
		*(*out)++ = **at == '+' ? '+' : '-';
	*at += sign;
	copy_bytes(out, at, digits);
}

/* Passes the unit, if it is there, and a space on either side of it. */
static const char *past_unit(const char *at)
{
	const char *start = at + mark_at(at, marks[SPACES]);
	if (unit.size == 0 || strncmp(start, unit.data, unit.size) != 0)
		return at;
	return start + unit.size + mark_at(start + unit.size, marks[SPACES]);
}

/* Returns the end of the plain number, which is no longer than the field; NULL if it is none. */
static char *write_plainly(char *out, Span field)
{
	const char *at = field.data;
	while (*at == ' ')
		*out++ = *at++;
	at = past_unit(at);
	const bool is_bracketed = unit.size > 0 && *at == '(';
	const size_t sign = is_bracketed ? 1 : sign_at(at);
	if (sign > 0) {
		*out++ = *at == '+' ? '+' : '-';
		at = past_unit(at + sign);
	}
	if (!is_digit(at[*at == decimal_mark]))
		return NULL;
	copy_integer(&out, &at);
	if (*at == decimal_mark && is_digit(at[1])) {
		*out++ = '.';
		at++;
		copy_bytes(&out, &at, digits_at(at));
	}
	copy_exponent(&out, &at);
	at = past_unit(at);
	if (is_bracketed && *at++ != ')')
		return NULL;
	while (*at == ' ')
		*out++ = *at++;
	return at == span_end(field) ? out : NULL;
}

/* Returns a copy of the example without the unit before or after it. */
static char *take_unit(const char *example)
{
	Span number = span_of(example + strcspn(example, "0123456789"));
	while (number.size > 0 && !is_digit(number.data[number.size - 1]))
		number.size--;
	const Span before = span_trim(span_between(example, number.data));
	const Span after = span_trim(span_of(span_end(number)));
	unit = before.size > 0 ? before : after;
	const bool is_unit = !(before.size > 0 && after.size > 0) &&
	                     !strpbrk(example, "+-()\t\n") && !span_is(unit, ".") &&
	                     !span_is(unit, ",");
	return format_text("%.*s", is_unit ? (int)number.size : 0, number.data);
}

void numbers_learn(const char *given)
{
	char *example = take_unit(given);
	const size_t leading = digits_at(example);
	const char *last = example + strlen(example);
	while (last > example && is_digit(last[-1]))
		last--;
	bool is_clear =
		leading > 0 && last > example && *last && (last[-1] == '.' || last[-1] == ',');
	if (is_clear) {
		const bool has_one_mark = last == example + leading + 1;
		size_t row = 0;
		while (marks[row][0] && (has_one_mark || !mark_at(example + leading, marks[row])))
			row++;
		thousands_mark = marks[row];
		decimal_mark = last[-1];
		Buffer plain = {0};
		is_clear = !(has_one_mark && leading <= GROUP && strlen(last) == GROUP) &&
		           !mark_at(last - 1, thousands_mark) &&
		           write_plainly(buffer_room(&plain, strlen(example)), span_of(example));
		buffer_free(&plain);
	}
	if (!is_clear)
		fail_usage("--numbers: '%s' does not show the marks; write it as 1.234,5, 1,234.5, "
		           "'1 234,5', 1234,5 or '$1,234.5'",
		           excerpt(span_of(given)));
	free(example);
}

bool numbers_are_rewritten(void)
{
	return decimal_mark != '\0';
}

void numbers_rewrite(Span lines, Buffer *to)
{
	char *out = buffer_room(to, lines.size);
	const char *start = lines.data;
	for (size_t base = 0; base < lines.size; base += SCAN_WIDTH) {
		const char *chunk = lines.data + base;
		for (uint64_t ends = mask_within(range_mask(chunk, '\t', '\n'), lines.size - base);
		     ends; ends &= ends - 1) {
			const Span field = span_between(start, chunk + lowest_bit(ends));
			char *plain_end = write_plainly(out, field);
			out = plain_end ? plain_end : copy_padded(out, field);
			*out++ = *span_end(field);
			start = span_end(field) + 1;
		}
	}
	buffer_end_at(to, out);
}
