#include "regex/pattern.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/scan.h"
#include "base/utf8.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>

/* Stands in for what regexec cannot take. It is one byte too, so offsets hold. */
enum { STAND_IN = 0x1a };

/* Matching bytes is several times faster than matching characters, and the same on ASCII. */
typedef enum { BYTES, CHARACTERS, MODE_COUNT } Mode;

struct Pattern {
	const char *expression;
	Buffer posix; /* the expression as regcomp sees it */
	bool is_utf8;
	regex_t compiled[MODE_COUNT];
	bool is_compiled[MODE_COUNT];
	Mode mode;
	Buffer required; /* every match holds these bytes */
	bool is_literal; /* and nothing more */
	size_t group_count;
	regmatch_t *groups;
	Span text;
	Buffer copy; /* of the text, as regexec sees it; empty until needed */
	size_t next;
};

static locale_t enter_mode(Mode mode)
{
	return uselocale(mode == CHARACTERS ? utf8_locale() : LC_GLOBAL_LOCALE);
}

/* Returns NULL, or what is wrong. */
static const char *compile(Pattern *pattern, Mode mode)
{
	const locale_t outer = enter_mode(mode);
	const int error =
		regcomp(&pattern->compiled[mode], buffer_text(&pattern->posix), REG_EXTENDED);
	uselocale(outer);
	if (error) {
		char reason[128];
		regerror(error, &pattern->compiled[mode], reason, sizeof reason);
		return format_text("%s%s", reason,
		                   error == REG_ECOLLATE ? "; for a range beyond ASCII, list the "
		                                           "characters or use [[:alpha:]]"
		                                         : "");
	}
	pattern->is_compiled[mode] = true;
	pattern->group_count = pattern->compiled[mode].re_nsub;
	return NULL;
}

/* The plain text that the expression starts with, if no alternative can do without it. */
static void find_required(Pattern *pattern)
{
	const char *start = pattern->expression + (pattern->expression[0] == '^');
	size_t size = strcspn(start, "\\^$.[]|()*+?{}");
	if (strchr(start, '|') || !pattern->is_utf8)
		return;
	pattern->is_literal = size > 0 && size == strlen(pattern->expression);
	if (start[size] && strchr("*+?{", start[size]))
		while (size > 0 && (start[--size] & 0xc0) == 0x80)
			continue;
	buffer_add(&pattern->required, (Span){start, size});
}

/* The last byte of the bracket expression that starts here. */
static const char *bracket_end(const char *at)
{
	at += 1 + (at[1] == '^');
	for (const char *first = at; *at && (*at != ']' || at == first); at++) {
		if (*at == '[' && at[1] && strchr(":.=", at[1])) {
			const char *end = strstr(at + 2, (const char[]){at[1], ']', '\0'});
			at = end ? end + 1 : at;
		}
	}
	return *at ? at : at - 1;
}

/* The C library may take these in silence, and match something else: \d as the letter d. */
static const char *perl_syntax_problem(const char *expression)
{
	for (const char *at = expression; at[0] && at[1]; at++) {
		const char *cure = NULL;
		if (*at == '\\' && strchr("dD", at[1]))
			cure = "write [0-9] for a digit";
		else if (*at == '\\' && strchr("AZzhnprtux", at[1]))
			cure = "write the character itself, or a class such as [[:blank:]]";
		else if (strchr("*+", *at) && at[1] == '?')
			cure = "to stop at the first x, write [^x]*";
		if (cure)
			return format_text("%.2s is not supported; %s", at, cure);
		if (*at == '[')
			at = bracket_end(at);
		else if (*at == '\\')
			at++;
	}
	return NULL;
}

/* POSIX takes a backslash in brackets for itself, so that [^\t] would stop at the letter t. */
static void add_bracket(Pattern *pattern, const char *at, const char *last)
{
	static const char letters[] = "\\tnrdsw";
	/* A class at each end of \w keeps a hyphen beside it from making a range. */
	static const char *const meanings[] = {
		"\\\\", "\t", "\n", "\r", "[:digit:]", "[:space:]", "[:alpha:]_[:digit:]"};
	for (; at <= last; at++) {
		const bool is_escape = *at == '\\' && at < last;
		const char *letter = is_escape ? strchr(letters, at[1]) : NULL;
		if (is_escape && strchr("DSW", at[1]))
			warn_once("bracket-escape",
			          "'%s': in brackets, %.2s is a backslash and a letter; write "
			          "[^\\%c] for the class",
			          pattern->expression, at, at[1] - 'A' + 'a');
		buffer_add(&pattern->posix,
		           letter ? span_of(meanings[letter - letters]) : (Span){at, 1});
		at += letter != NULL;
	}
}

static void translate(Pattern *pattern)
{
	for (const char *at = pattern->expression; *at; at++) {
		const char *first = at;
		at = *at == '[' ? bracket_end(at) : at + (*at == '\\' && at[1]);
		if (*first == '[')
			add_bracket(pattern, first, at);
		else
			buffer_add(&pattern->posix, span_between(first, at + 1));
	}
}

static const char *build(Pattern *pattern, const char *expression)
{
	const char *problem = perl_syntax_problem(expression);
	if (problem)
		return problem;
	*pattern = (Pattern){.expression = expression, .is_utf8 = true};
	for (Span rest = span_of(expression); rest.size > 0;)
		if (utf8_take(&rest) == UTF8_INVALID)
			pattern->is_utf8 = false;
	translate(pattern);
	return compile(pattern,
	               pattern->is_utf8 && !is_ascii(span_of(expression)) ? CHARACTERS : BYTES);
}

static void fail_on(const char *problem, const char *expression)
{
	if (problem)
		fail_usage("bad regular expression '%s': %s", expression, problem);
}

const char *pattern_problem(const char *expression)
{
	Pattern *pattern = allocate(1, sizeof *pattern);
	const char *problem = build(pattern, expression);
	pattern_free(pattern);
	return problem;
}

Pattern *pattern_new(const char *expression)
{
	Pattern *pattern = allocate(1, sizeof *pattern);
	fail_on(build(pattern, expression), expression);
	pattern->groups = allocate(pattern->group_count + 1, sizeof *pattern->groups);
	find_required(pattern);
	return pattern;
}

void pattern_free(Pattern *pattern)
{
	if (!pattern)
		return;
	for (size_t mode = 0; mode < MODE_COUNT; mode++)
		if (pattern->is_compiled[mode])
			regfree(&pattern->compiled[mode]);
	buffer_free(&pattern->posix);
	buffer_free(&pattern->required);
	buffer_free(&pattern->copy);
	free(pattern->groups);
	free(pattern);
}

size_t pattern_group_count(const Pattern *pattern)
{
	return pattern->group_count;
}

void pattern_start(Pattern *pattern, Span text)
{
	pattern->text = text;
	pattern->copy.size = 0;
	pattern->next = 0;
}

static void prepare_copy(Pattern *pattern)
{
	const Span text = pattern->text;
	const bool ascii = is_ascii(text);
	pattern->mode =
		pattern->is_utf8 && !(ascii && pattern->is_compiled[BYTES]) ? CHARACTERS : BYTES;
	if (!pattern->is_compiled[pattern->mode])
		fail_on(compile(pattern, pattern->mode), pattern->expression);
	buffer_add(&pattern->copy, text);
	buffer_add_byte(&pattern->copy, '\0');
	if (ascii && !span_has(text, '\0'))
		return;
	for (Span rest = text; rest.size > 0;) {
		char *byte = &pattern->copy.data[rest.data - text.data];
		const uint32_t code = utf8_take(&rest);
		if (code == 0 || (code == UTF8_INVALID && pattern->is_utf8))
			*byte = STAND_IN;
	}
}

static bool execute(Pattern *pattern, size_t group_count)
{
	if (pattern->copy.size == 0)
		prepare_copy(pattern);
	size_t skipped = pattern->next;
	int flags = skipped ? REG_NOTBOL : 0;
#if defined(REG_STARTEND) && !defined(MR_PORTABLE)
	/* Spares a strlen for each match, and lets word boundaries see what came before. */
	pattern->groups[0] =
		(regmatch_t){.rm_so = (regoff_t)skipped, .rm_eo = (regoff_t)pattern->text.size};
	flags |= REG_STARTEND;
	skipped = 0;
#endif
	const locale_t outer = enter_mode(pattern->mode);
	errno = 0;
	const int error = regexec(&pattern->compiled[pattern->mode], pattern->copy.data + skipped,
	                          group_count, pattern->groups, flags);
	/* glibc calls a failed allocation "no match". */
	if (error && (error != REG_NOMATCH || errno == ENOMEM))
		fail_usage("out of memory while matching '%s'", pattern->expression);
	uselocale(outer);
	for (size_t i = 0; i < group_count && !error; i++) {
		if (pattern->groups[i].rm_so >= 0) {
			pattern->groups[i].rm_so += (regoff_t)skipped;
			pattern->groups[i].rm_eo += (regoff_t)skipped;
		}
	}
	return !error;
}

static bool search(Pattern *pattern, size_t group_count)
{
	const Span required = buffer_span(&pattern->required);
	if (required.size > 0) {
		const char *found = span_find(span_after(pattern->text, pattern->next), required);
		if (!found)
			return false;
		pattern->groups[0].rm_so = (regoff_t)(found - pattern->text.data);
		pattern->groups[0].rm_eo = pattern->groups[0].rm_so + (regoff_t)required.size;
	}
	return pattern->is_literal || execute(pattern, group_count);
}

bool pattern_matches(Pattern *pattern, Span text)
{
	pattern_start(pattern, text);
	return search(pattern, 0);
}

bool pattern_next(Pattern *pattern)
{
	if (pattern->next > pattern->text.size || !search(pattern, pattern->group_count + 1))
		return false;
	pattern->next = (size_t)pattern->groups[0].rm_eo;
	if (pattern_group(pattern, 0).size == 0) {
		const Span rest = span_after(pattern->text, pattern->next);
		pattern->next += max_size(1, rest.size - utf8_skip(rest, 1).size);
	}
	return true;
}

Span pattern_group(const Pattern *pattern, size_t group)
{
	const regmatch_t match = pattern->groups[group];
	if (match.rm_so < 0)
		return (Span){pattern->text.data, 0};
	return span_between(pattern->text.data + match.rm_so, pattern->text.data + match.rm_eo);
}
