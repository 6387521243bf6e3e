#include "input/numbers.h"

#include "base/buffer.h"
#include "base/message.h"

#include <stdlib.h>

enum { GROUP = 3, MOST_SPELLINGS = 3, SPACES = 2 };

/* The spellings in a row look alike, so an example with one stands for all. */
static const char *const marks[][MOST_SPELLINGS + 1] = {
	{"."}, {","}, [SPACES] = {" ", "\xc2\xa0", "\xe2\x80\xaf"}, {"'", "\xe2\x80\x99"}, {NULL}};

static const char *const minus[] = {"-", "\xe2\x88\x92", NULL};

/* The text that these helpers read ends with a NUL, which stops them. */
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
static void copy_integer(const NumberStyle *style, char **out, const char **at)
{
	const size_t leading = digits_at(*at);
	const bool may_group = leading > 0 && leading <= GROUP && **at != '0';
	copy_bytes(out, at, leading);
	for (size_t mark; may_group && (mark = mark_at(*at, style->thousands_mark)) > 0 &&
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
static const char *past_unit(const NumberStyle *style, const char *at)
{
	const char *start = at + mark_at(at, marks[SPACES]);
	if (style->unit.size == 0 || strncmp(start, style->unit.data, style->unit.size) != 0)
		return at;
	return start + style->unit.size + mark_at(start + style->unit.size, marks[SPACES]);
}

/* Returns the end of the plain number, which is no longer than the field; NULL if it is none. */
static char *write_plainly(const NumberStyle *style, char *out, Span field)
{
	const char *at = field.data;
	while (*at == ' ')
		*out++ = *at++;
	at = past_unit(style, at);
	const bool is_bracketed = style->unit.size > 0 && *at == '(';
	const size_t sign = is_bracketed ? 1 : sign_at(at);
	if (sign > 0) {
		*out++ = *at == '+' ? '+' : '-';
		at = past_unit(style, at + sign);
	}
	if (!is_digit(at[*at == style->decimal_mark]))
		return NULL;
	copy_integer(style, &out, &at);
	if (*at == style->decimal_mark && is_digit(at[1])) {
		*out++ = '.';
		at++;
		copy_bytes(&out, &at, digits_at(at));
	}
	copy_exponent(&out, &at);
	at = past_unit(style, at);
	if (is_bracketed && *at++ != ')')
		return NULL;
	while (*at == ' ')
		*out++ = *at++;
	return at == span_end(field) ? out : NULL;
}

/* Returns a copy of the example without the unit before or after it. */
static char *take_unit(NumberStyle *style, const char *example)
{
	Span number = span_of(example + strcspn(example, "0123456789"));
	while (number.size > 0 && !is_digit(number.data[number.size - 1]))
		number.size--;
	const Span before = span_trim(span_between(example, number.data));
	const Span after = span_trim(span_of(span_end(number)));
	style->unit = before.size > 0 ? before : after;
	const bool is_unit = !(before.size > 0 && after.size > 0) &&
	                     !strpbrk(example, "+-()\t\n") && !span_is(style->unit, ".") &&
	                     !span_is(style->unit, ",");
	return format_text("%.*s", is_unit ? (int)number.size : 0, number.data);
}

static NumberStyle number_style_of(const char *given)
{
	NumberStyle *style = &(NumberStyle){0};
	char *example = take_unit(style, given);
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
		style->thousands_mark = marks[row];
		style->decimal_mark = last[-1];
		Buffer plain = {0};
		is_clear = !(has_one_mark && leading <= GROUP && strlen(last) == GROUP) &&
		           !mark_at(last - 1, style->thousands_mark) &&
		           write_plainly(style, buffer_room(&plain, strlen(example)),
		                         span_of(example));
		buffer_free(&plain);
	}
	if (!is_clear)
		fail_usage("--numbers: '%s' does not show the marks; write it as 1.234,5, 1,234.5, "
		           "'1 234,5', 1234,5 or '$1,234.5'",
		           excerpt(span_of(given)));
	free(example);
	return *style;
}

void take_numbers(NumberStyle *general, NumberRules *rules, const char *argument)
{
	const char *equals = strrchr(argument, '=');
	if (!equals || equals == argument || !equals[1]) {
		*general = number_style_of(argument);
		return;
	}
	const NumberStyle style = number_style_of(equals + 1);
	const size_t first = rules->fields.count;
	selectors_parse(&rules->fields, span_between(argument, equals), "--numbers");
	rules->styles = reallocate(rules->styles, rules->fields.count, sizeof style);
	for (size_t i = first; i < rules->fields.count; i++) {
		const Selector *field = &rules->fields.items[i];
		if (is_fixed_text(field) || field->characters.end > 0)
			fail_usage("--numbers: '%s' is not a field or a range of fields",
			           excerpt(field->spelling));
		rules->styles[i] = style;
	}
}

Span number_rewritten(const NumberStyle *style, Span field, Arena *arena)
{
	if (!style->decimal_mark)
		return field;
	char *const copy = arena_take(arena, 2 * field.size + 1), *const plain =
									  copy + field.size + 1;
	*copy_padded(copy, field) = '\0';
	const char *end = write_plainly(style, plain, (Span){copy, field.size});
	return end ? span_between(plain, end) : field;
}
