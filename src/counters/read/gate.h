/* A condition on counters: COUNTER OP LIMIT [COUNTER]. */
#ifndef MR_COUNTERS_READ_GATE_H
#define MR_COUNTERS_READ_GATE_H

#include "base/options.h"
#include "counters/read/totals.h"

typedef struct {
	const char *counter;
	const struct Relation *relation;
	const char *limit; /* a whole number, or a percentage of `whole` */
	const char *whole; /* a counter, or NULL */
} Gate;

/* The words must outlive it. Fails with a usage error if they are malformed. */
Gate gate_of(Operands words);
/* The same, after splitting `words` by sh's quotes. Nothing is expanded. */
Gate gate_parse(const char *words);

/* Warns, with the values, if it does not hold. An unknown counter fails the tool. */
bool gate_holds(const Gate *gate, const Totals *totals);

#endif
