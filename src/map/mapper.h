/* The built-in mappers. Each is one file, and one row of the table in mapper.c. */
#ifndef MR_MAP_MAPPER_H
#define MR_MAP_MAPPER_H

#include "base/sink.h"
#include "input/bad.h"
#include "input/warnings.h"
#include "parallel/lane.h"

/* Where the results of one block go. */
typedef struct {
	Lane lane;
	BadRecords bad;
	Doubts doubts;
	size_t empty_lines; /* that were passed over */
} MapOutput;

typedef struct {
	const char *name;
	const char *argument; /* what to ask for; NULL if it takes none */
	/* Reads the argument, or fails. Workers share the result. NULL if it takes none. */
	const void *(*plan)(const char *argument);
	/* Each worker has this many bytes of its own, zeroed at first. */
	size_t state_size;
	void (*map)(const void *plan, void *state, const Block *block, MapOutput *output);
	/* Frees what a state holds, even an unused one. May be NULL. */
	void (*release)(void *state);
	/* Fails or warns if a header does not fit the plan, or the first file's. May be NULL. */
	void (*check_header)(const void *plan, const Input *input, const Input *first);
	bool picks_fields;
} MapperType;

extern const MapperType words_mapper, lines_mapper, fields_mapper, match_mapper, parse_mapper;

/* Constant, so any number of threads and tasks may use one. */
typedef struct {
	const MapperType *type;
	const void *plan;
} Mapper;

/* Removes the mapper's name and its argument from the operands; fails if they are wrong. */
Mapper take_mapper(Operands *operands);
/*
 * Call once the inputs are read, so that files without a record are checked too. `first` is the
 * job's first input, which under --split may be in another share, and then is read here.
 */
void check_headers(Mapper mapper, Inputs inputs, Input first);
/* The same mapper with its records in lower case. Call it once. */
Mapper lowered(Mapper mapper);

#endif
