/* Warnings about input that reads without an error but is likely misread. Each is given once. */
#ifndef MR_INPUT_WARNINGS_H
#define MR_INPUT_WARNINGS_H

#include "input/block.h"

typedef enum {
	DOUBT_QUOTED_SEPARATOR,
	DOUBT_PADDED_QUOTES,
	DOUBT_ESCAPED_QUOTES,
	DOUBT_WIDE_ROW,
	DOUBT_SHUFFLED_HEADER,
	DOUBT_EMPTY_FIELD,
	DOUBT_EMPTY_GROUP,
	DOUBT_COUNT
} Doubt;

/* For each doubt, the first line of a block that raises it, or NULL. */
typedef struct {
	const char *lines[DOUBT_COUNT];
} Doubts;

static inline void doubt(Doubts *doubts, Doubt kind, const char *line)
{
	if (!doubts->lines[kind])
		doubts->lines[kind] = line;
}

/* Whether its warning has been given, so that looking further is idle. */
bool doubt_is_told(Doubt kind);
/* Under --csv, looks for the habits that it misreads. The record's LF follows it. */
void doubt_quotes(Doubts *doubts, Span record);
/* Under -t alone, looks for a field that opens with a quote and does not close it. */
void doubt_unread_quotes(Doubts *doubts, Span lines);
/* The lines are in `raw`. Call for blocks in input order. */
void doubts_tell(const Doubts *doubts, const Block *raw);

/* Acts on a file's first block only. `picks_fields`: whether the mapper cares about tabs. */
void doubt_separator(const Block *raw, bool picks_fields);

#endif
