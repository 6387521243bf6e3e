#include "group/emit.h"

#include "counters/write/meter.h"
#include "group/sieve.h"

_Static_assert((int)FOLD_ROWS <= (int)BATCH_ROWS, "a sieve takes all the groups of one call");

void trace_group(Span key, const char *states)
{
	const Chain *records = (const Chain *)(const void *)states;
	trace("group", key);
	for (const Link *link = records->first; link; link = link->next)
		trace_lines("take", link_bytes(records, link));
}

/* `wanted` is NULL, or tells the outputs that are not to be left empty. */
ALWAYS_INLINE void write_line(Emitter *emitter, Lane *lane, const Plan *plan, const Finished *group,
                              const bool *wanted)
{
	const Span key = group->key;
	const Spool *spilled = group->spilled;
	buffer_add_padded(&lane->buffer,
	                  UNLIKELY(plan->of_records) ? plan->of_records->shown_key(key) : key);
	for (size_t i = 0; i < plan->output_count; i++) {
		const Output *output = &plan->outputs[i];
		const Spool *spool =
			spilled && spilled[output->slot].size > 0 ? &spilled[output->slot] : NULL;
		if (i > 0 || plan->stage->key_fields > 0)
			buffer_add_byte(&lane->buffer, '\t');
		if (!wanted || wanted[i])
			output->aggregate->finish(
				&(Result){key, group->states + plan->slots[output->slot].offset,
			                  spool, output->parameter, lane, &emitter->scratch});
	}
	buffer_add_byte(&lane->buffer, '\n');
}

/* `line` is the group's, less its LF, if that is already known; else NULL. */
ALWAYS_INLINE void emit_group(Emitter *emitter, const Plan *plan, const Finished *group,
                              const Span *line)
{
	Lane *lane = &emitter->lane;
	if (line)
		buffer_add_padded(&lane->buffer, (Span){line->data, line->size + 1});
	else
		write_line(emitter, lane, plan, group, NULL);
	if (UNLIKELY(plan->stage->traces))
		lane_flush(lane);
	lane_relieve(lane);
}

static void reject_group(Emitter *emitter, const Plan *plan, const Finished *group, size_t row)
{
	Buffer *line = &emitter->rejected.buffer;
	line->size = 0;
	if (plan->stage->bad.rejects_path) {
		write_line(emitter, &emitter->rejected, plan, group, NULL);
		line->size--;
	}
	sieve_reject(emitter->sieve, row, buffer_span(line));
}

/* Only the results that are tested are worked out first, as another may not fit in memory. */
static void emit_sifted(Emitter *emitter, const Plan *plan, const Finished *groups, size_t count)
{
	const bool tests_all = plan->where->read_count == plan->output_count;
	Sifted sifted;
	if (!emitter->sieve)
		emitter->sieve = sieve_new(plan->where);
	for (size_t i = 0; i < count; i++)
		write_line(emitter, &emitter->tested, plan, &groups[i], plan->where->reads);
	sieve_sift(emitter->sieve, buffer_span(&emitter->tested.buffer), &sifted);
	for (size_t i = 0, kept = 0; i < count; i++) {
		if (UNLIKELY(plan->stage->traces))
			trace_group(groups[i].key, groups[i].states);
		if (kept < sifted.kept.count && sifted.kept.rows[kept] == i) {
			emit_group(emitter, plan, &groups[i], tests_all ? &sifted.lines[i] : NULL);
			kept++;
		} else if (sifted.is_bad[i]) {
			reject_group(emitter, plan, &groups[i], i);
		}
	}
	buffer_release(&emitter->tested.buffer);
}

void emit_results(Emitter *emitter, const Plan *plan, const Finished *groups, size_t count)
{
	if (plan->where) {
		emit_sifted(emitter, plan, groups, count);
		return;
	}
	for (const Finished *group = groups; group < groups + count; group++) {
		if (UNLIKELY(plan->stage->traces))
			trace_group(group->key, group->states);
		emit_group(emitter, plan, group, NULL);
	}
}

bool emitter_is_full(const Emitter *emitter)
{
	return emitter->sieve && sieve_is_full(emitter->sieve);
}

void emitter_settle(Emitter *emitter, uint64_t *results)
{
	if (emitter->sieve)
		sieve_settle(emitter->sieve, results);
}

void emitter_free(Emitter *emitter)
{
	buffer_free(&emitter->lane.buffer);
	buffer_free(&emitter->partials.tokens.scratch);
	buffer_free(&emitter->scratch);
	if (emitter->sieve)
		sieve_free(emitter->sieve);
	buffer_free(&emitter->tested.buffer);
	buffer_free(&emitter->rejected.buffer);
}
