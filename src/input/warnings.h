/* Warnings about input that reads without an error but is likely misread. Each is given once. */
#ifndef MR_INPUT_WARNINGS_H
#define MR_INPUT_WARNINGS_H

#include "input/block.h"

typedef enum {
	WARN_QUOTED_SEPARATOR,
	WARN_PADDED_QUOTES,
	WARN_ESCAPED_QUOTES,
	WARN_WIDE_ROW,
	WARN_SHUFFLED_HEADER,
	WARN_EMPTY_FIELD,
	WARN_EMPTY_GROUP,
	WARN_EMPTY_VALUE,
	WARN_COUNT
} Warning;

/* Workers note the first record of a block that calls for each, so that -j changes no message. */
typedef struct {
	const char *records[WARN_COUNT];
} Warnings;

static inline void warning_note(Warnings *warnings, Warning kind, Span record)
{
	if (!warnings->records[kind])
		warnings->records[kind] = record.data;
}

/* Whether it has been given, so that looking further is idle. */
bool is_warned(Warning kind);
/* Under --csv, looks for the habits that it misreads. The record's LF follows it. */
void suspect_quotes(Warnings *warnings, const Dialect *dialect, Span record);
/* Under -t alone, looks for a field that opens with a quote and does not close it. */
void suspect_unread_quotes(Warnings *warnings, const Dialect *dialect, Span lines);

/* Call the rest for blocks in input order. */
void warnings_give(const Warnings *warnings, const Block *block);
void warn_of_header_quotes(const Input *input);
void warn_of_idle_header(const Input *input);
/* Acts on a file's first block only. `picks_fields`: whether the mapper cares about tabs. */
void warn_of_separator(const Block *raw, bool picks_fields);
/* If the tool takes keys by tabs, and a .csv file's first separator is none. */
void warn_of_csv_file(const Block *block);
/* Drops the byte order marks that start lines of a fresh block, or warns, by the dialect. */
void settle_line_boms(Block *block);
/* Whether that has anything to do. Any thread may ask, and may drop them. */
bool has_line_bom(const Block *block);

#endif
