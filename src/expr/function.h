/* The values of expressions, and what a function on them is made of. */
#ifndef MR_EXPR_FUNCTION_H
#define MR_EXPR_FUNCTION_H

#include "number/decimal.h"
#include "regex/pattern.h"

/* A bare field has TYPE_FIELD until what stands beside it gives it one of the others. */
typedef enum { TYPE_TEXT, TYPE_NUMBER, TYPE_TRUTH, TYPE_FIELD } Type;

/* The lowest bit is what a test sees. */
typedef enum { TRUTH_FALSE, TRUTH_TRUE, TRUTH_MISSING } Truth;

typedef union {
	Span text;      /* padded; empty if missing */
	Decimal number; /* NO_DECIMAL if missing */
	Truth truth;
} Value;

static inline Span missing_text(void)
{
	static const char padding[PADDING];
	return (Span){padding, 0};
}

/* Why a record is bad. All three are literals. */
typedef struct {
	const char *reason;  /* its counter in "Bad Records" */
	const char *problem; /* such as "division by zero" */
	/* May be NULL. {f} stands for the function's name, and {x} for its first argument. */
	const char *cure;
} Fault;

/* A call has no more than this; a longer list of arguments is split into nested calls. */
enum { MOST_ARGUMENTS = 8 };

/* One use of a function, on one record. */
typedef struct {
	Value arguments[MOST_ARGUMENTS];
	size_t count;
	Arena *arena;         /* for results; it lasts for the batch */
	Pattern *pattern;     /* this thread's, for an 'e' parameter */
	const void *prepared; /* from `prepare` */
	void *state;          /* `state_size` bytes of this thread's, zeroed at first */
} Call;

typedef struct {
	const char *usage; /* "substr(x, from[, count])"; the name ends at the parenthesis */
	/*
	 * A letter for each parameter; those after a ? may be left out, and one before a * repeats.
	 *   t  text       n  a number       b  a test       a  anything, as text
	 *   s  seconds: a number, or else text that goes through time()
	 *   l  a text literal       e  a text literal that is an ERE
	 * A function with a * must give the same result however its arguments are grouped.
	 */
	const char *parameters;
	Type result;
	/* Without this, a missing number gives a missing result, and `apply` is not called. */
	bool takes_missing;
	/* A call on a literal is worked out before input is read. It has no pattern or state. */
	bool is_folded;
	/* Returns NULL, or why the record is bad. It allocates only from the arena. */
	const Fault *(*apply)(const Call *call, Value *result);
	size_t state_size;
	/*
	 * May be NULL. Called once for each use, before any thread starts, with the 'l' argument,
	 * which is terminated, or NULL. Returns NULL, or what is wrong with that argument.
	 */
	const char *(*prepare)(const char *literal, const void **prepared);
} Function;

#endif
