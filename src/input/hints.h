/* Guesses at why a line was misread, as advice for a message. A line's LF follows it. */
#ifndef MR_INPUT_HINTS_H
#define MR_INPUT_HINTS_H

#include "field/schema.h"
#include "input/files.h"

#define SKIP_HINT "--skip-bad or --rejects FILE passes over such records"
#define JSON_HINT "the line is JSON: read it with mr-map --json"
#define LOGFMT_HINT "the line has key=value pairs: read it with mr-map --logfmt"
#define PADDED_QUOTES_HINT "a blank stands outside a field's quotes: read the file with --trim"
#define ESCAPED_QUOTES_HINT                                                                        \
	"a backslash seems to escape a quote: read the file with --csv-escape '\\'"
#define COMMENT_HINT "if the line is a comment, use mr-map --comment '#'"

/* Their quotes and commas are not those of CSV. */
bool is_json(Span line);
bool is_logfmt(Span line);
bool is_web_log(Span line);
/* Text with no digit, other than the usual ways to write that there is no value. */
bool is_word(Span value);

/* These give NULL if they have no advice. */

/* The option that would read a line which seems to have another separator. */
const char *separator_hint(const Dialect *dialect, Span line);
/* For a line that fits combined or common, and is not read so. */
const char *unread_log_hint(const Dialect *dialect, Span line);
/* For JSON, logfmt and the usual web logs, and under --csv for a QuoteHabit. */
const char *format_hint(const Dialect *dialect, Span record);

/* These always have some. */

const char *quoting_hint(const Dialect *dialect, Span record);
const char *missing_field_hint(const Dialect *dialect, Span line, bool may_be_title);
/* `value` is not empty. */
const char *number_hint(Span value, bool may_be_header);
/* For a name that a header lacks: a new string, each of whose hints starts with "; ". */
const char *name_hint(const Input *input, const Schema *schema, Span name);

#endif
