/* Guesses at why a line was misread, as advice for a message. A line's LF follows it. */
#ifndef MR_INPUT_HINTS_H
#define MR_INPUT_HINTS_H

#include "base/span.h"

#define SKIP_CURE "--skip-bad or --rejects FILE passes over such records"
#define PADDED_QUOTES_CURE "a blank stands outside a field's quotes: read the file with --trim"
#define ESCAPED_QUOTES_CURE "a backslash seems to escape a quote: read the file with --csv-escape"

/* Their quotes and commas are not those of CSV. */
bool is_json(Span line);
bool is_web_log(Span line);
/* Text with no digit, other than the usual ways to write that there is no value. */
bool is_word(Span value);

/* These give NULL if they have no advice. */

/* The option that would read a line which seems to have another separator. */
const char *separator_cure(Span line);
/* For JSON, and under --csv for a QuoteHabit. */
const char *format_cure(Span record);

/* These always have some. */

const char *quoting_cure(Span record);
const char *missing_field_cure(Span line, bool may_be_title);
/* `value` is not empty. */
const char *number_cure(Span value, bool may_be_header);

#endif
