#include "group/emit.h"

#include "aggregate/chain.h"
#include "counters/write/meter.h"
#include "sys/limits.h"

void trace_group(const Plan *plan, Span key, const char *states)
{
	const Chain *records = (const Chain *)(const void *)(states + plan->trace_offset);
	trace("group", key);
	for (const Link *link = records->first; link; link = link->next)
		trace_lines("take", link_bytes(records, link));
}

void emit_results(Emitter *emitter, const Plan *plan, Span key, const char *states,
                  const Spool *spilled)
{
	Lane *lane = &emitter->lane;
	if (UNLIKELY(settings.trace))
		trace_group(plan, key, states);
	Span shown = key;
	if (UNLIKELY(plan->is_hadoop))
		span_cut(&shown, ':');
	buffer_add_padded(&lane->buffer, shown);
	for (size_t i = 0; i < plan->output_count; i++) {
		const Output *output = &plan->outputs[i];
		const Spool *spool =
			spilled && spilled[output->slot].size > 0 ? &spilled[output->slot] : NULL;
		if (i > 0 || settings.key_fields > 0)
			buffer_add_byte(&lane->buffer, '\t');
		output->aggregate->finish(&(Result){key, states + plan->slots[output->slot].offset,
		                                    spool, output->parameter, lane,
		                                    &emitter->scratch});
	}
	buffer_add_byte(&lane->buffer, '\n');
	if (UNLIKELY(settings.trace))
		lane_flush(lane);
	lane_relieve(lane);
}

void emit_combined(Emitter *emitter, const Plan *plan, Span key, const char *states)
{
	emitter->wrote_plain |=
		write_combined(&emitter->partials, plan, key, states, &emitter->lane);
}

void emitter_free(Emitter *emitter)
{
	buffer_free(&emitter->lane.buffer);
	buffer_free(&emitter->partials.tokens.scratch);
	buffer_free(&emitter->scratch);
}
