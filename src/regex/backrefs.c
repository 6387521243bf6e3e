#include "regex/backrefs.h"

#include "base/memory.h"
#include "base/message.h"
#include "base/scan.h"
#include "base/utf8.h"

#include <regex.h>
#include <stdlib.h>

/* Stands in for what regexec cannot take. It is one byte too, so offsets hold. */
enum { STAND_IN = 0x1a };

/* Matching bytes is several times faster than matching characters, and the same on ASCII. */
typedef enum { BYTES, CHARACTERS, MODE_COUNT } Mode;

struct Backrefs {
	const char *expression;
	regex_t compiled[MODE_COUNT];
	bool is_compiled[MODE_COUNT];
	Mode mode;
	size_t group_count; /* with group 0 */
	regmatch_t *groups;
	const char *text;
	Buffer copy; /* of the text, as regexec sees it */
};

static locale_t enter_mode(Mode mode)
{
	return uselocale(mode == CHARACTERS ? utf8_locale() : LC_GLOBAL_LOCALE);
}

/* Returns NULL, or what is wrong. */
static const char *compile(Backrefs *self, Mode mode)
{
	const locale_t outer = enter_mode(mode);
	const int error = regcomp(&self->compiled[mode], self->expression, REG_EXTENDED);
	uselocale(outer);
	self->is_compiled[mode] = !error;
	if (!error)
		return NULL;
	char reason[128];
	regerror(error, &self->compiled[mode], reason, sizeof reason);
	return format_text("%s%s", reason,
	                   error == REG_ECOLLATE ? "; for a range beyond ASCII, list the "
	                                           "characters or use [[:alpha:]]"
	                                         : "");
}

Backrefs *backrefs_new(Syntax *syntax, const char **problem)
{
	Backrefs *self = allocate(1, sizeof *self);
	self->expression = buffer_text(&syntax->posix);
	self->group_count = syntax->group_count + 1;
	self->groups = allocate(self->group_count, sizeof *self->groups);
	const bool is_bytes = syntax->is_bytes || is_ascii(buffer_span(&syntax->posix));
	*problem = compile(self, is_bytes ? BYTES : CHARACTERS);
	return self;
}

void backrefs_free(Backrefs *self)
{
	if (!self)
		return;
	for (size_t mode = 0; mode < MODE_COUNT; mode++)
		if (self->is_compiled[mode])
			regfree(&self->compiled[mode]);
	buffer_free(&self->copy);
	free(self->groups);
	free(self);
}

void backrefs_start(Backrefs *self, const Text *text)
{
	const Span bytes = span_between(text->start, text->end);
	const bool ascii = is_ascii(bytes);
	self->mode = text->is_bytes || (ascii && self->is_compiled[BYTES]) ? BYTES : CHARACTERS;
	const char *problem = self->is_compiled[self->mode] ? NULL : compile(self, self->mode);
	if (problem)
		fail_usage("bad regular expression '%s': %s", self->expression, problem);
	self->text = text->start;
	buffer_set(&self->copy, bytes);
	buffer_add_byte(&self->copy, '\0');
	if (ascii && !span_has(bytes, '\0'))
		return;
	for (Span rest = bytes; rest.size > 0;) {
		char *byte = &self->copy.data[rest.data - bytes.data];
		const uint32_t code = utf8_take(&rest);
		if (code == 0 || (code == UTF8_INVALID && !text->is_bytes))
			*byte = STAND_IN;
	}
}

bool backrefs_find(Backrefs *self, const char *from, Capture *captures)
{
	size_t skipped = (size_t)(from - self->text);
	int flags = skipped ? REG_NOTBOL : 0;
#if defined(REG_STARTEND) && !defined(MR_PORTABLE)
	/* Spares a strlen for each match, and lets word boundaries see what came before. */
	self->groups[0] =
		(regmatch_t){.rm_so = (regoff_t)skipped, .rm_eo = (regoff_t)self->copy.size - 1};
	flags |= REG_STARTEND;
	skipped = 0;
#endif
	const locale_t outer = enter_mode(self->mode);
	errno = 0;
	const int error = regexec(&self->compiled[self->mode], self->copy.data + skipped,
	                          self->group_count, self->groups, flags);
	/* glibc calls a failed allocation "no match". */
	if (error && (error != REG_NOMATCH || errno == ENOMEM))
		fail_usage("out of memory while matching '%s'", self->expression);
	uselocale(outer);
	const char *base = self->text + skipped;
	for (size_t i = 0; i < self->group_count && !error; i++) {
		const regmatch_t group = self->groups[i];
		captures[i] = group.rm_so < 0 ? (Capture){0}
		                              : (Capture){base + group.rm_so, base + group.rm_eo};
	}
	return !error;
}
