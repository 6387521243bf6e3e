#include "group/emit.h"

#include "counters/write/meter.h"

void trace_group(Span key, const char *states)
{
	const Chain *records = (const Chain *)(const void *)states;
	trace("group", key);
	for (const Link *link = records->first; link; link = link->next)
		trace_lines("take", link_bytes(records, link));
}

void emit_results(Emitter *emitter, const Plan *plan, Span key, const char *states,
                  const Spool *spilled)
{
	Lane *lane = &emitter->lane;
	if (UNLIKELY(plan->stage->traces))
		trace_group(key, states);
	buffer_add_padded(&lane->buffer,
	                  UNLIKELY(plan->of_records) ? plan->of_records->shown_key(key) : key);
	for (size_t i = 0; i < plan->output_count; i++) {
		const Output *output = &plan->outputs[i];
		const Spool *spool =
			spilled && spilled[output->slot].size > 0 ? &spilled[output->slot] : NULL;
		if (i > 0 || plan->stage->key_fields > 0)
			buffer_add_byte(&lane->buffer, '\t');
		output->aggregate->finish(&(Result){key, states + plan->slots[output->slot].offset,
		                                    spool, output->parameter, lane,
		                                    &emitter->scratch});
	}
	buffer_add_byte(&lane->buffer, '\n');
	if (UNLIKELY(plan->stage->traces))
		lane_flush(lane);
	lane_relieve(lane);
}

void emitter_free(Emitter *emitter)
{
	buffer_free(&emitter->lane.buffer);
	buffer_free(&emitter->partials.tokens.scratch);
	buffer_free(&emitter->scratch);
}
