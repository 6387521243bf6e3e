#include "group/open_group.h"

#include "sys/limits.h"

#include <stdlib.h>

typedef struct {
	Tokens tokens;
	Lane lane;
} SpillWriter;

OpenGroup open_group_new(const Plan *plan)
{
	return (OpenGroup){
		.plan = plan,
		.states = allocate(plan->states_size, 1),
		.orders[SPILLS_IN_ORDER] = order_by_fields(0),
		.orders[SPILLS_BY_TEXT] = order_by_fields(1),
		.orders[SPILLS_BY_NUMBER] = order_by_keys((KeyDefs){0}, KEY_NUMERIC, '\t', 1),
	};
}

static void spill_token(Tokens *tokens, uint64_t count, Span text)
{
	Lane *lane = &((SpillWriter *)tokens)->lane;
	buffer_add(&lane->buffer, text);
	buffer_add_byte(&lane->buffer, '\t');
	buffer_add_count(&lane->buffer, count);
	buffer_add_byte(&lane->buffer, '\n');
	lane_relieve(lane);
}

static void spill(OpenGroup *group)
{
	const Plan *plan = group->plan;
	SpillWriter writer = {.tokens = {.add = spill_token}};
	if (!group->spills)
		group->spills = allocate(plan->slot_count, sizeof(Sorter *));
	for (size_t i = 0; i < plan->slot_count; i++) {
		const Accumulator *accumulator = plan->slots[i].accumulator;
		if (accumulator->spills == NEVER_SPILLS)
			continue;
		if (!group->spills[i])
			group->spills[i] =
				sorter_new((SortRules){.order = &group->orders[accumulator->spills],
			                               .head = UINT64_MAX},
			                   settings.memory / 4 / plan->slot_count);
		writer.lane.sink = sorter_sink(group->spills[i]);
		accumulator->save(group->states + plan->slots[i].offset, &writer.tokens);
		lane_flush(&writer.lane);
		memset(group->states + plan->slots[i].offset, 0, accumulator->size);
	}
	arena_free(&group->store.collections);
	buffer_free(&writer.tokens.scratch);
	buffer_free(&writer.lane.buffer);
}

void open_group_add(OpenGroup *group, Records *records, const uint32_t *rows, size_t count)
{
	if (!group->is_open)
		buffer_set(&group->key, grid_key(&records->grid, rows[0], settings.key_fields));
	group->is_open = true;
	char *states[FOLD_ROWS];
	for (size_t i = 0; i < min_size(count, FOLD_ROWS); i++)
		states[i] = group->states;
	for (size_t done = 0; done < count; done += FOLD_ROWS) {
		records_fold(records, rows + done, states, min_size(FOLD_ROWS, count - done),
		             &group->store);
		/* A set doubles as it grows, finishing copies it, and the sorters need their share.
		 */
		if (group->store.collections.held > settings.memory / 8)
			spill(group);
	}
}

/* Several aggregates may read one slot, so its sorted tokens are kept in a spool. */
static void emit_spilled(OpenGroup *group, Emitter *emitter)
{
	const size_t slot_count = group->plan->slot_count;
	Spool *spools = allocate(slot_count, sizeof *spools);
	spill(group);
	for (size_t i = 0; i < slot_count; i++) {
		spools[i] = spool_new(settings.memory / 8 / slot_count);
		if (group->spills[i]) {
			sorter_drain(group->spills[i], &spools[i].sink);
			sorter_free(group->spills[i]);
		}
	}
	emit_results(emitter, group->plan, buffer_span(&group->key), group->states, spools);
	for (size_t i = 0; i < slot_count; i++)
		spool_clear(&spools[i]);
	free(spools);
	free(group->spills);
	group->spills = NULL;
}

void open_group_close(OpenGroup *group, Emitter *emitter)
{
	if (!group->is_open)
		return;
	if (group->spills)
		emit_spilled(group, emitter);
	else
		emit_results(emitter, group->plan, buffer_span(&group->key), group->states, NULL);
	memset(group->states, 0, group->plan->states_size);
	arena_reset(&group->store.values);
	arena_reset(&group->store.collections);
	group->is_open = false;
}

void open_group_free(OpenGroup *group)
{
	free(group->orders[SPILLS_BY_NUMBER].keys.items);
	free(group->states);
	buffer_free(&group->key);
	arena_free(&group->store.values);
	arena_free(&group->store.collections);
}
