#include "sort/misread.h"

#include "base/message.h"

#define UNICODE_MINUS "\xe2\x88\x92"

const bool may_go_on[UINT8_MAX + 1] = {['+'] = true, [','] = true, ['.'] = true,  ['\''] = true,
                                       ['e'] = true, ['E'] = true, [0xc2] = true, [0xe2] = true};

static bool skip(Span *text, const char *prefix)
{
	const bool is_there = span_starts_with(*text, span_of(prefix));
	*text = span_after(*text, is_there ? strlen(prefix) : 0);
	return is_there;
}

static size_t skip_digits(Span *text)
{
	size_t count = 0;
	while (count < text->size && is_digit(text->data[count]))
		count++;
	*text = span_after(*text, count);
	return count;
}

static bool is_signed_number(Span text)
{
	if (!skip(&text, "+") && !skip(&text, UNICODE_MINUS))
		return false;
	skip(&text, ".");
	return skip_digits(&text) > 0;
}

/* In an id such as 3e4f, the e starts no exponent. */
static bool is_exponent(Span text)
{
	if (!skip(&text, "e") && !skip(&text, "E"))
		return false;
	if (!skip(&text, "-"))
		skip(&text, "+");
	return skip_digits(&text) > 0 &&
	       (text.size == 0 || (text.data[0] | ' ') < 'a' || (text.data[0] | ' ') > 'z');
}

/* No plain space: what uniq -c prints, such as "12 404", is two numbers. */
static bool skip_group_mark(Span *text)
{
	return skip(text, ".") || skip(text, "'") || skip(text, "\xe2\x80\x99") ||
	       skip(text, "\xc2\xa0") || skip(text, "\xe2\x80\xaf");
}

/* Groups of digits or a decimal comma, but no version such as 1.2.3 and no list such as 1,2,3. */
static bool is_local_tail(Span text)
{
	if (skip_group_mark(&text))
		return skip_digits(&text) == 3;
	while (skip(&text, ",")) {
		const size_t digits = skip_digits(&text);
		if (!span_starts_with(text, span_of(",")))
			return digits > 0;
		if (digits != 2 && digits != 3)
			break;
	}
	return false;
}

bool number_goes_on(Span field, const char *stop)
{
	if (stop >= span_end(field))
		return false;
	const Span read = span_trim(span_between(field.data, stop));
	const Span rest = span_between(stop, span_end(field));
	if (read.size == 0)
		return is_signed_number(span_trim(rest));
	const bool has_digit = is_digit(stop[-1]) || (read.size > 1 && is_digit(stop[-2]));
	return has_digit && (is_exponent(rest) || (is_digit(stop[-1]) && is_local_tail(rest)));
}

static bool suits_general(Span number)
{
	if (!skip(&number, "-"))
		skip(&number, "+");
	size_t digits = skip_digits(&number);
	skip(&number, ".");
	digits += skip_digits(&number);
	return digits > 0 && !is_local_tail(number);
}

void warn_of_misread(const Block *block, Span field)
{
	if (field.size == 0 || has_warned("misread-number"))
		return;
	warn_once("misread-number",
	          "%s: '%s' is not read whole as a number, and may sort wrongly; %s",
	          block_place(block, field.data), excerpt(field),
	          suits_general(span_trim(field))
	                  ? "use -g, or g in the key, in place of n"
	                  : "make it a plain number first, with mr-map --numbers");
}
