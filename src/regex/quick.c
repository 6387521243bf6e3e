#include "regex/quick.h"

#include "base/memory.h"
#include "regex/sieve.h"

#include <stdlib.h>

enum { MOST_STEPS = 2048, MOST_RETRIES = 512, WORK_PER_BYTE = 6, WORK_PER_TEXT = 200 };

typedef enum { DO_MATCH, DO_SET, DO_ANCHOR, DO_FORK, DO_MARK, DO_RUN } Action;

/* A step, made ready to run. */
typedef struct Move {
	Action action;
	uint32_t value; /* an Anchor, or a mark: 2N for the start of group N, 2N + 1 for its end */
	uint32_t least, most;
	bool gives_back;  /* a shorter run may do better */
	bool is_bytewise; /* a run need not know where characters start */
	const struct Move *next, *other;
	const CharacterSet *set;
	const ByteSet *stops; /* bytes that are not in the set, or need decoding */
	const Lookahead *ahead;
} Move;

/* A move to try at each place from `at` down to `lowest`; without a move, a mark to restore. */
typedef struct {
	const Move *move;
	const char *at;
	union {
		const char *lowest;
		size_t mark;
	};
} Retry;

/* Rests a shortcut that seldom pays. */
typedef struct {
	unsigned debt, rest;
} Odds;

struct Quick {
	Move *moves;
	Lookahead *lookaheads;
	ByteSet *stops;
	const Move *start, *leading_run;
	bool is_anchored, has_landmark;
	bool is_straight; /* no forks: then the greediest way is POSIX's */
	size_t group_count;
	Sieve starts, landmark; /* every match has the landmark somewhere */
	Odds odds, landmark_odds;
	ptrdiff_t work_left;
	const char **marks;
	Retry retries[MOST_RETRIES];
};

static bool is_worth_trying(Odds *odds)
{
	if (LIKELY(odds->rest == 0))
		return true;
	odds->rest--;
	return false;
}

static void note_outcome(Odds *odds, bool has_paid)
{
	if (has_paid)
		odds->debt -= odds->debt > 0;
	else if (++odds->debt == 32)
		*odds = (Odds){.debt = 24, .rest = 1000};
}

static bool has_all_wide(const CharacterSet *set)
{
	return set->is_negated && !set_divides_wide(set);
}

static const ByteSet *stops_of(Quick *self, const Syntax *syntax, uint32_t index)
{
	const CharacterSet *set = &syntax->sets[index];
	ByteSet *stops = &self->stops[index];
	for (size_t byte = 0; byte < BYTE_COUNT; byte++)
		stops->has[byte] = byte < ASCII_COUNT ? !set->has_ascii[byte] : !has_all_wide(set);
	byte_set_finish(stops);
	return stops;
}

static const Move *move_for(const Quick *self, const Nfa *nfa, uint32_t step)
{
	while (nfa->steps[step].kind == STEP_LEAVE)
		step = nfa->steps[step].next;
	return &self->moves[step];
}

static const Move *past_marks(const Move *move)
{
	while (move->action == DO_MARK)
		move = move->next;
	return move;
}

static bool may_give_back(const Move *run, const Lookahead *after)
{
	if (run->least == run->most || past_marks(run->next)->action == DO_MATCH)
		return false;
	const bool has_wide = run->set->is_negated || set_divides_wide(run->set);
	for (size_t byte = 0; byte < BYTE_COUNT; byte++)
		if (after->bits[byte] & (byte < ASCII_COUNT ? run->set->has_ascii[byte] : has_wide))
			return true;
	return false;
}

static Move make_move(Quick *self, const Nfa *nfa, uint32_t index)
{
	static const Action actions[] = {
		[STEP_SET] = DO_SET,   [STEP_ANCHOR] = DO_ANCHOR, [STEP_FORK] = DO_FORK,
		[STEP_OPEN] = DO_MARK, [STEP_CLOSE] = DO_MARK,    [STEP_RUN] = DO_RUN};
	const Step *step = &nfa->steps[index];
	Move move = {actions[step->kind],
	             step->value,
	             step->least,
	             step->most,
	             .next = move_for(self, nfa, step->next),
	             .other = move_for(self, nfa, step->other),
	             .ahead = &self->lookaheads[index]};
	if (move.action == DO_MARK)
		move.value = 2 * step->value + (step->kind == STEP_CLOSE);
	if (move.action == DO_SET || move.action == DO_RUN)
		move.set = &nfa->syntax->sets[step->value];
	if (move.action == DO_RUN) {
		move.next = move.other;
		move.stops = stops_of(self, nfa->syntax, step->value);
		move.is_bytewise =
			!has_all_wide(move.set) || (move.least <= 1 && move.most == ANY_ROUNDS);
		move.gives_back = may_give_back(&move, &self->lookaheads[step->other]);
	}
	return move;
}

static void choose_sieves(Quick *self, const Nfa *nfa)
{
	sieve_init(&self->starts, self->start->ahead);
	double rarest = self->is_anchored ? 0.01 : lookahead_share(self->start->ahead) / 8;
	const Lookahead *landmark = NULL;
	for (size_t i = 1; i < nfa->count; i++) {
		const double share =
			nfa->steps[i].is_required ? lookahead_share(&self->lookaheads[i]) : 1;
		if (share < rarest) {
			rarest = share;
			landmark = &self->lookaheads[i];
		}
	}
	self->has_landmark = landmark;
	if (landmark)
		sieve_init(&self->landmark, landmark);
}

Quick *quick_new(const Nfa *nfa)
{
	if (nfa->count > MOST_STEPS)
		return NULL;
	Quick *self = allocate(1, sizeof *self);
	self->group_count = nfa->syntax->group_count;
	self->moves = allocate(nfa->count, sizeof(Move));
	self->lookaheads = find_lookaheads(nfa);
	self->stops = allocate(nfa->syntax->set_count + 1, sizeof(ByteSet));
	self->marks = (const char **)allocate(2 * self->group_count + 2, sizeof(char *));
	for (uint32_t i = 0; i < nfa->count; i++)
		self->moves[i] = make_move(self, nfa, i);
	self->start = move_for(self, nfa, nfa->start);
	const Move *move = past_marks(self->start);
	self->is_anchored = move->action == DO_ANCHOR && move->value == AT_START;
	self->leading_run = move->action == DO_RUN && move->most == ANY_ROUNDS ? move : NULL;
	while (move->action != DO_MATCH && move->action != DO_FORK)
		move = move->next;
	self->is_straight = move->action == DO_MATCH;
	choose_sieves(self, nfa);
	return self;
}

void quick_free(Quick *self)
{
	if (!self)
		return;
	free(self->moves);
	free(self->lookaheads);
	free(self->stops);
	free((void *)self->marks);
	free(self);
}

/* The place after one character of the set, or NULL. */
ALWAYS_INLINE const char *take_one(const Move *move, const Text *text, const char *at)
{
	if (at == text->end)
		return NULL;
	if (LIKELY(!(*at & 0x80)))
		return move->set->has_ascii[(uint8_t)*at] ? at + 1 : NULL;
	const Character character = wide_character_at(text, at);
	return set_has(move->set, character.code) ? at + character.size : NULL;
}

/* The places at which a run may end. `highest` is NULL if there are none. */
typedef struct {
	const char *lowest, *highest;
} Ends;

static Ends take_characters(const Move *run, const Text *text, const char *at)
{
	uint32_t count = 0;
	for (; at && count < run->least; count++)
		at = take_one(run, text, at);
	const char *lowest = at;
	for (const char *next = at; next && count < run->most; count += run->most < ANY_ROUNDS)
		at = (next = take_one(run, text, at)) ? next : at;
	return (Ends){lowest, at};
}

ALWAYS_INLINE Ends take_run(const Move *run, const Text *text, const char *at)
{
	if (UNLIKELY(!run->is_bytewise))
		return take_characters(run, text, at);
	const char *limit =
		run->most < ANY_ROUNDS && text->end - at > run->most ? at + run->most : text->end;
	const char *stop = byte_set_find(run->stops, at, limit);
	if (UNLIKELY(stop < limit && *stop & 0x80))
		return take_characters(run, text, at);
	return stop - at < run->least ? (Ends){0} : (Ends){at + run->least, stop};
}

static bool holds_at(Anchor anchor, const Text *text, const char *at)
{
	if (anchor <= AT_END)
		return at == (anchor == AT_START ? text->start : text->end);
	const Side before = at > text->start ? side_of(character_before(text, at).code) : SIDE_EDGE;
	const Side after = at < text->end ? side_of(character_at(text, at).code) : SIDE_EDGE;
	return anchor_holds(anchor, before, after);
}

/* The search for a match that starts at one place. */
typedef struct {
	const Move *move;
	const char *at;
	Retry *top;
	ptrdiff_t work_left;
} Way;

ALWAYS_INLINE void push_retry(Quick *self, Way *way, Retry retry)
{
	if (LIKELY(way->top < self->retries + MOST_RETRIES))
		*way->top++ = retry;
	else
		way->work_left = -1;
}

ALWAYS_INLINE bool pass_run(Quick *self, Way *way, const Move *run, const Text *text)
{
	const Ends ends = take_run(run, text, way->at);
	if (!ends.highest) {
		way->work_left -= run->least;
		return false;
	}
	way->work_left -= (ends.highest - way->at) >> 1;
	way->at = ends.highest;
	if (run->gives_back && ends.highest > ends.lowest)
		push_retry(self, way, (Retry){run->next, ends.highest - 1, {ends.lowest}});
	return true;
}

ALWAYS_INLINE const Move *pass_fork(Quick *self, Way *way, const Move *fork)
{
	if (!lookahead_allows(fork->other->ahead, way->at))
		return fork->next;
	if (lookahead_allows(fork->next->ahead, way->at))
		push_retry(self, way, (Retry){fork->next, way->at, {way->at}});
	return fork->other;
}

/* Goes on until a match, which makes it true, a dead end, or the end of the work allowed. */
ALWAYS_INLINE bool advance(Quick *self, Way *way, const Text *text)
{
	for (const Move *move = way->move;; way->work_left--) {
		if (move->action == DO_SET) {
			if (!(way->at = take_one(move, text, way->at)))
				return false;
		} else if (move->action == DO_RUN) {
			if (!pass_run(self, way, move, text))
				return false;
		} else if (move->action == DO_MARK) {
			if (!self->is_straight)
				push_retry(self, way,
				           (Retry){.at = self->marks[move->value],
				                   .mark = move->value});
			self->marks[move->value] = way->at;
		} else if (move->action == DO_MATCH) {
			return true;
		} else if (move->action == DO_FORK) {
			if (way->work_left-- < 0)
				return false;
			move = pass_fork(self, way, move);
			continue;
		} else if (!holds_at(move->value, text, way->at)) {
			return false;
		}
		move = move->next;
	}
}

/* Takes up the latest retry; false if there is none. */
ALWAYS_INLINE bool retreat(Quick *self, Way *way, const Text *text)
{
	while (way->top > self->retries) {
		Retry *retry = --way->top;
		if (!retry->move) {
			self->marks[retry->mark] = retry->at;
			continue;
		}
		const Lookahead *ahead = retry->move->ahead;
		for (const char *at = retry->at;; at--) {
			if (lookahead_allows(ahead, at) && is_between_characters(text, at)) {
				way->move = retry->move;
				way->at = at;
				way->top += at > retry->lowest;
				retry->at = at - (at > retry->lowest);
				return true;
			}
			if (at == retry->lowest)
				break;
		}
	}
	return false;
}

ALWAYS_INLINE void capture(const Quick *self, Capture whole, Capture *captures)
{
	captures[0] = whole;
	for (size_t group = 1; group <= self->group_count; group++)
		captures[group] = (Capture){self->marks[2 * group], self->marks[2 * group + 1]};
}

ALWAYS_INLINE Verdict match_at(Quick *self, const Text *text, const char *start, Capture *captures)
{
	Way way = {self->start, start, self->retries, self->work_left - 1};
	Verdict verdict = NOT_FOUND;
	do {
		if (!advance(self, &way, text))
			continue;
		if (!captures)
			return FOUND;
		if (verdict == NOT_FOUND || way.at > captures->end) {
			capture(self, (Capture){start, way.at}, captures);
			verdict = FOUND;
		} else if (way.at == captures->end && self->group_count > 0) {
			verdict = GAVE_UP;
		}
		if (self->is_straight)
			break;
	} while (--way.work_left >= 0 && retreat(self, &way, text));
	self->work_left = way.work_left;
	return way.work_left < 0 ? GAVE_UP : verdict;
}

static const char *past_character(const Text *text, const char *inside)
{
	while (!is_between_characters(text, inside))
		inside++;
	return inside;
}

/* Where to try after a failure at `at`, which is not the end. */
static const char *next_start(const Quick *self, const Text *text, const char *at)
{
	/* Starting later in the same run could only end it at places already tried. */
	const char *past = self->leading_run ? take_run(self->leading_run, text, at).highest : NULL;
	return past && past > at ? past : at + 1;
}

ALWAYS_INLINE Verdict search(Quick *self, const Text *text, const char *at, Capture *captures)
{
	if (self->is_anchored && at > text->start)
		return NOT_FOUND;
	for (;; at = next_start(self, text, at)) {
		if (!self->is_anchored && !(at = sieve_find(&self->starts, at, text->end)))
			return NOT_FOUND;
		if (UNLIKELY(!is_between_characters(text, at)))
			at = past_character(text, at);
		const Verdict verdict = match_at(self, text, at, captures);
		if (verdict != NOT_FOUND || self->is_anchored || at == text->end)
			return verdict;
	}
}

static bool lacks_landmark(Quick *self, const Text *text)
{
	if (!self->has_landmark || !is_worth_trying(&self->landmark_odds))
		return false;
	const bool lacks = !sieve_find(&self->landmark, text->start, text->end);
	note_outcome(&self->landmark_odds, lacks);
	return lacks;
}

Verdict quick_find(Quick *self, const Text *text, const char *from, Capture *captures)
{
	if (from == text->start) {
		if (lacks_landmark(self, text))
			return NOT_FOUND;
		if (!is_worth_trying(&self->odds))
			return GAVE_UP;
		self->work_left = WORK_PER_TEXT + WORK_PER_BYTE * (text->end - text->start);
	}
	const Verdict verdict = search(self, text, from, captures);
	note_outcome(&self->odds, verdict != GAVE_UP);
	if (!self->is_straight && (verdict == GAVE_UP || !captures))
		memset((void *)self->marks, 0, (2 * self->group_count + 2) * sizeof(char *));
	return verdict;
}
