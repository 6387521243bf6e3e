#include "regex/dfa.h"

#include "base/hash.h"

#include <stdlib.h>

enum { BUCKET_COUNT = 4096, WIDE_MOVE_COUNT = 8192 };

typedef struct WideMove {
	const State *from;
	State *to;
	uint32_t code;
} WideMove;

/* The best way from a step to a match. Levels from `known` on end at this place: rank 0. */
typedef struct Outlook {
	const uint32_t *ranks; /* NULL if there is no way */
	uint32_t known;
} Outlook;

/* Parts the characters that `has` tells apart. */
static void refine_classes(Dfa *dfa, const bool *has)
{
	uint8_t numbers[2 * ASCII_COUNT] = {0};
	dfa->class_count = 0;
	for (size_t code = 0; code < ASCII_COUNT; code++) {
		uint8_t *number = &numbers[2 * dfa->classes[code] + has[code]];
		if (!*number)
			*number = (uint8_t)++dfa->class_count;
		dfa->classes[code] = *number - 1;
	}
}

void dfa_init(Dfa *dfa, const Nfa *nfa)
{
	size_t key_room = 1;
	for (size_t i = 0; i < nfa->count; i++)
		key_room += nfa->steps[i].kind == STEP_SET ? 1U + nfa->steps[i].depth : 0;
	*dfa = (Dfa){.nfa = nfa,
	             .has_word_anchor = nfa->syntax->has_word_anchor,
	             .buckets = allocate(BUCKET_COUNT, sizeof(State *)),
	             .outlooks = allocate(nfa->count, sizeof(Outlook)),
	             .key = allocate(key_room + PADDING, sizeof(uint32_t)),
	             .ranks = allocate(nfa->count + 1, sizeof(uint32_t))};
	bool is_word[ASCII_COUNT];
	for (uint32_t code = 0; code < ASCII_COUNT; code++)
		is_word[code] = dfa_side(dfa, code) == SIDE_WORD;
	refine_classes(dfa, is_word);
	for (size_t i = 0; i < nfa->syntax->set_count; i++)
		refine_classes(dfa, nfa->syntax->sets[i].has_ascii);
}

void dfa_free(Dfa *dfa)
{
	arena_free(&dfa->arena);
	free((void *)dfa->buckets);
	free(dfa->wide_moves);
	free(dfa->outlooks);
	free(dfa->key);
	free(dfa->ranks);
}

void dfa_clear(Dfa *dfa)
{
	arena_reset(&dfa->arena);
	memset((void *)dfa->buckets, 0, BUCKET_COUNT * sizeof(State *));
	free(dfa->wide_moves);
	dfa->wide_moves = NULL;
	dfa->last = NULL;
	dfa->used = 0;
}

static void *take_zeroed(Dfa *dfa, size_t size)
{
	dfa->used += size;
	return memset(arena_take(&dfa->arena, size), 0, size);
}

State *dfa_state(Dfa *dfa, Span key)
{
	State **bucket = &dfa->buckets[hash_bytes(key) % BUCKET_COUNT];
	for (State *state = *bucket; state; state = state->chain)
		if (span_equal(state->key, key))
			return state;
	State *state = take_zeroed(dfa, sizeof *state + dfa->class_count * sizeof(State *));
	state->key = (Span){memcpy(take_zeroed(dfa, key.size), key.data, key.size), key.size};
	state->chain = *bucket;
	return *bucket = state;
}

static State *state_of_key(Dfa *dfa, const uint32_t *end)
{
	return dfa_state(dfa, span_between((const char *)dfa->key, (const char *)end));
}

State *dfa_last(Dfa *dfa)
{
	if (!dfa->last) {
		dfa->key[0] = SIDE_EDGE;
		dfa->last = state_of_key(dfa, dfa->key + 1);
	}
	return dfa->last;
}

static uint32_t rank_at(Outlook outlook, uint32_t level)
{
	return level < outlook.known ? outlook.ranks[level] : 0;
}

static bool is_better(Outlook a, Outlook b, uint32_t depth)
{
	if (!a.ranks || !b.ranks)
		return a.ranks;
	for (uint32_t level = 0; level < depth; level++)
		if (rank_at(a, level) != rank_at(b, level))
			return rank_at(a, level) > rank_at(b, level);
	return false;
}

static bool prefers_other(const Dfa *dfa, const Step *fork)
{
	return is_better(dfa->outlooks[fork->other], dfa->outlooks[fork->next], fork->depth);
}

/* Passes outlooks on to the steps that take no character. True if a loop is not yet settled. */
static bool spread_outlooks(Dfa *dfa, Side before, Side after)
{
	const Step *steps = dfa->nfa->steps;
	Outlook *outlooks = dfa->outlooks;
	for (size_t i = 1; i < dfa->nfa->count; i++) {
		const Step *step = &steps[i];
		if (step->kind == STEP_SET ||
		    (step->kind == STEP_ANCHOR && !anchor_holds(step->value, before, after)))
			continue;
		const bool turns = step->kind == STEP_FORK && prefers_other(dfa, step);
		outlooks[i] = outlooks[turns ? step->other : step->next];
		if (step->kind == STEP_CLOSE || step->kind == STEP_LEAVE)
			outlooks[i].known = (uint32_t)min_size(outlooks[i].known, step->depth);
	}
	for (size_t i = 1; i < dfa->nfa->count; i++)
		if (steps[i].other > i &&
		    is_better(outlooks[steps[i].other], outlooks[i], steps[i].depth))
			return true;
	return false;
}

static void find_outlooks(Dfa *dfa, const State *state, Side before)
{
	const uint32_t *key = (const void *)state->key.data;
	const uint32_t *end = key + state->key.size / sizeof *key;
	memset(dfa->outlooks, 0, dfa->nfa->count * sizeof(Outlook));
	dfa->outlooks[0] = (Outlook){key, 0};
	for (const uint32_t *item = key + 1; item < end; item += 1 + dfa->nfa->steps[*item].depth)
		dfa->outlooks[*item] = (Outlook){item + 1, dfa->nfa->steps[*item].depth};
	while (spread_outlooks(dfa, before, (Side)key[0]))
		continue;
}

static Choices choices_of_outlooks(Dfa *dfa)
{
	const Nfa *nfa = dfa->nfa;
	uint8_t *choices = take_zeroed(dfa, nfa->count / 8 + 1);
	choices[0] = dfa->outlooks[nfa->start].ranks != NULL;
	for (size_t i = 1; i < nfa->count; i++)
		if (nfa->steps[i].kind == STEP_FORK && prefers_other(dfa, &nfa->steps[i]))
			choices[i / 8] |= (uint8_t)(1 << i % 8);
	return choices;
}

Choices dfa_find_choices(Dfa *dfa, State *state, Side before)
{
	find_outlooks(dfa, state, before);
	return state->choices[before] = choices_of_outlooks(dfa);
}

/* Renumbers a level's ranks from 1, so that there are few states. False if no step has it. */
static bool close_ranks(Dfa *dfa, const uint32_t *end, uint32_t level)
{
	const Step *steps = dfa->nfa->steps;
	uint32_t *ranks = dfa->ranks, limit = 0;
	for (uint32_t *item = dfa->key + 1; item < end; item += 1 + steps[*item].depth) {
		if (level < steps[*item].depth) {
			ranks[item[1 + level]] = 1;
			limit = (uint32_t)max_size(limit, item[1 + level] + 1);
		}
	}
	for (uint32_t i = 1; i < limit; i++)
		ranks[i] += ranks[i - 1];
	for (uint32_t *item = dfa->key + 1; item < end; item += 1 + steps[*item].depth)
		if (level < steps[*item].depth)
			item[1 + level] = ranks[item[1 + level]];
	memset(ranks, 0, limit * sizeof *ranks);
	return limit > 0;
}

static State *make_before(Dfa *dfa, State *state, uint32_t code)
{
	const Nfa *nfa = dfa->nfa;
	const Side side = dfa_side(dfa, code);
	find_outlooks(dfa, state, side);
	if (!state->choices[side])
		state->choices[side] = choices_of_outlooks(dfa);
	uint32_t *end = dfa->key;
	*end++ = side;
	for (uint32_t i = 1; i < nfa->count; i++) {
		const Step *step = &nfa->steps[i];
		const Outlook outlook = dfa->outlooks[step->next];
		if (step->kind != STEP_SET || !outlook.ranks ||
		    !set_has(&nfa->syntax->sets[step->value], code))
			continue;
		*end++ = i;
		for (uint32_t level = 0; level < step->depth; level++)
			*end++ = rank_at(outlook, level);
	}
	for (uint32_t level = 0; close_ranks(dfa, end, level);)
		level++;
	return state_of_key(dfa, end);
}

State *dfa_find_before(Dfa *dfa, State *state, uint32_t code)
{
	if (code < ASCII_COUNT)
		return state->before[dfa->classes[code]] = make_before(dfa, state, code);
	if (!dfa->wide_moves)
		dfa->wide_moves = allocate(WIDE_MOVE_COUNT, sizeof(WideMove));
	WideMove *move = &dfa->wide_moves[hash_words((uintptr_t)state, code) % WIDE_MOVE_COUNT];
	if (move->from != state || move->code != code)
		*move = (WideMove){state, make_before(dfa, state, code), code};
	return move->to;
}
