/* Going through a state's values, in memory or spilled, and the usual things to do with each. */
#ifndef MR_AGGREGATE_SPILLED_H
#define MR_AGGREGATE_SPILLED_H

#include "parallel/lane.h"
#include "sys/spool.h"

/* `text` is padded, and valid only during the call. */
typedef void Visit(void *context, uint64_t count, Span text);

void visit_spilled(const Spool *spilled, Visit *visit, void *context);

/* A Visit whose context is a Tokens. */
void save_token(void *tokens, uint64_t count, Span text);

typedef struct {
	Lane *out;
	bool is_started;
} CommaList;

/* A Visit whose context is a CommaList. A long list leaves the lane in pieces. */
void add_to_comma_list(void *list, uint64_t count, Span text);

#endif
