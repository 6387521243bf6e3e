/*
 * What counter files say: the last report of every writer, and whether it counts.
 * Zero-initialise a Ledger, read one or more files into it, then call ledger_judge once.
 */
#ifndef MR_COUNTERS_READ_LEDGER_H
#define MR_COUNTERS_READ_LEDGER_H

#include "base/escape.h"
#include "counters/write/report.h"

typedef enum {
	VERDICT_COUNTED,
	VERDICT_REPLACED, /* it, or an attempt around it, was done again */
	VERDICT_VOID,     /* it, or something around it, failed, died or still runs */
	VERDICT_STOPPED,  /* cut short because something around it met a closed pipe */
} Verdict;

/* Its spans point into the ledger. Texts are still escaped: see add_unescaped. */
typedef struct Entry {
	Span id;
	Span name;
	Span body;       /* the count and note lines */
	int64_t started; /* milliseconds since 1970 */
	int64_t updated; /* when it ended, if it has */
	Kind kind;
	State state;
	uint32_t source;       /* which of the files */
	bool is_around_caller; /* it still runs, but is taken to be ok */

	/* Set by ledger_judge. */
	Verdict verdict;
	struct Entry *parent; /* the nearest ancestor in the ledger, or NULL */
	bool in_replaced_run; /* or is one */
	bool under_pipe;
} Entry;

typedef struct {
	const char *path;
	Buffer text;
} LedgerSource;

typedef struct {
	/*
	 * Set this before reading to keep only the descendants of one id. That id has no entry, so
	 * they are judged as if it had ended well.
	 */
	const char *root;

	Entry *entries; /* in the order of their first reports */
	size_t count;
	size_t capacity;
	Names ids; /* numbered as the entries */
	LedgerSource *sources;
	size_t source_count;
} Ledger;

/* "-" is stdin. Not for a file that this process reports to: see CounterFile. */
void ledger_read_path(Ledger *ledger, const char *path);
/* Reads from `offset` on, under a read lock. The process's own open reports look dead. */
void ledger_read(Ledger *ledger, const CounterFile *file, uint64_t offset);
/* Takes over `text`, which was read from `file` under a lock that is still held. */
void ledger_take(Ledger *ledger, const CounterFile *file, Buffer text);
void ledger_judge(Ledger *ledger);
void ledger_free(Ledger *ledger);

static inline bool ended_well(const Entry *entry)
{
	return entry->state == STATE_OK || entry->state == STATE_PIPE;
}

/* Whether it failed, died or still runs, and nothing around it accounts for that. */
static inline bool is_problem(const Entry *entry)
{
	return entry->verdict == VERDICT_VOID &&
	       (!entry->parent || entry->parent->verdict == VERDICT_COUNTED);
}

/* Whether it is a stage of that tool. */
static inline bool is_tool(Span stage_name, const char *tool)
{
	return span_is(span_cut(&stage_name, ' '), tool);
}

/* Names the first few problems on stderr; returns how many there are. */
size_t warn_of_problems(const Ledger *ledger);

/* A count line. Its key is GROUP<tab>NAME. */
typedef struct {
	Span line;
	Span key;
	int64_t value; /* 0 if damaged */
	bool is_damaged;
} Count;

/* Takes the next count line from any text of a counter file; false if there is none. */
bool next_count(Span *rest, Count *count);

/* A note's text, still escaped; its data is NULL if there is no such note. */
Span entry_note(const Entry *entry, const char *key);
/* 0 if there is no such note, or it is not a number. */
int64_t entry_number(const Entry *entry, const char *key);

#endif
