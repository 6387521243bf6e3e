/*
 * A DFA that reads backwards, and is built as the text needs it.
 *
 * Its state at a place lists the steps that can take the next character and go on to a match.
 * With each goes, for every group and repetition around the step, the rank of where that would
 * end. POSIX wants the outermost to end as late as it can, then the next, and so on; so a state
 * settles every fork at its place, whatever came before.
 */
#ifndef MR_REGEX_DFA_H
#define MR_REGEX_DFA_H

#include "base/memory.h"
#include "regex/nfa.h"

/* A bit for each step: whether a fork goes to its `other`. Bit 0: whether a match starts here. */
typedef const uint8_t *Choices;

typedef struct State {
	struct State *chain;
	Span key; /* words: the Side after the place; then each step, followed by its ranks */
	Choices choices[SIDE_COUNT]; /* by what is before the place; NULL until needed */
	struct State *before[];      /* by class of ASCII character; the same */
} State;

/* Its states last until dfa_clear. */
typedef struct {
	const Nfa *nfa;
	uint8_t classes[ASCII_COUNT];
	bool has_word_anchor;
	size_t class_count;
	Arena arena;
	size_t used;
	State **buckets, *last;
	struct WideMove *wide_moves;
	struct Outlook *outlooks;
	uint32_t *key, *ranks;
} Dfa;

void dfa_init(Dfa *dfa, const Nfa *nfa);
void dfa_free(Dfa *dfa);
void dfa_clear(Dfa *dfa);
State *dfa_state(Dfa *dfa, Span key);
/* The state at the end of a text. */
State *dfa_last(Dfa *dfa);
State *dfa_find_before(Dfa *dfa, State *state, uint32_t code);
Choices dfa_find_choices(Dfa *dfa, State *state, Side before);

static inline bool dfa_is_full(const Dfa *dfa)
{
	return dfa->used > (size_t)2 * MIB;
}

static inline Side dfa_side(const Dfa *dfa, uint32_t code)
{
	return dfa->has_word_anchor ? side_of(code) : SIDE_OTHER;
}

/* The state one character earlier. */
static inline State *dfa_before(Dfa *dfa, State *state, uint32_t code)
{
	State *known = code < ASCII_COUNT ? state->before[dfa->classes[code]] : NULL;
	return known ? known : dfa_find_before(dfa, state, code);
}

static inline Choices dfa_choices(Dfa *dfa, State *state, Side before)
{
	return state->choices[before] ? state->choices[before]
	                              : dfa_find_choices(dfa, state, before);
}

static inline bool is_chosen(Choices choices, uint32_t step)
{
	return choices[step / 8] >> step % 8 & 1;
}

#endif
