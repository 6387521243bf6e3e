/* The one group that spans blocks. It may be any size: its collections spill to disk. */
#ifndef MR_GROUP_OPEN_GROUP_H
#define MR_GROUP_OPEN_GROUP_H

#include "group/emit.h"
#include "group/records.h"
#include "sort/sorter.h"

typedef struct {
	const Plan *plan;
	bool is_open;
	Buffer key;
	char *states;
	Store store;
	Sorter **spills; /* by slot; NULL until the group outgrows memory */
	Order orders[SPILLS_BY_NUMBER + 1];
} OpenGroup;

OpenGroup open_group_new(const Plan *plan);
/* Adds rows of one key, opening the group if need be. */
void open_group_add(OpenGroup *group, Records *records, const uint32_t *rows, size_t count);
/* Writes its results, if it is open. */
void open_group_close(OpenGroup *group, Emitter *emitter);
void open_group_free(OpenGroup *group);

#endif
