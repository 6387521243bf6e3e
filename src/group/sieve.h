/* Applies --where to batches of results, and keeps account of those that it drops. */
#ifndef MR_GROUP_SIEVE_H
#define MR_GROUP_SIEVE_H

#include "aggregate/where.h"
#include "expr/evaluate.h"

/* One thread's. */
typedef struct Sieve Sieve;

Sieve *sieve_new(const Where *where);
void sieve_free(Sieve *sieve);

/* What became of each result of a batch. */
typedef struct {
	Picks kept;
	bool is_bad[BATCH_ROWS];
	const Span *lines; /* as they were given, without their LFs */
} Sifted;

/* Tests 1 to BATCH_ROWS padded lines. Fields that no test reads may be left empty. */
void sieve_sift(Sieve *sieve, Span lines, Sifted *sifted);
/* Call for each bad result of the last batch, in order, with its whole line if that is saved. */
void sieve_reject(Sieve *sieve, size_t row, Span line);

/* Whether it holds so many bad results that it should be settled soon. */
bool sieve_is_full(const Sieve *sieve);
/*
 * Counts what it has dropped, and applies the policy to the bad results. Call in the order of the
 * output; `results` counts all that were sifted so far, by any thread.
 */
void sieve_settle(Sieve *sieve, uint64_t *results);

#endif
