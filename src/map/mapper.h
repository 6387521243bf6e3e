/* The built-in mappers. Each is one file, and one row of the table in mapper.c. */
#ifndef MR_MAP_MAPPER_H
#define MR_MAP_MAPPER_H

#include "base/sink.h"
#include "record/bad.h"

/* Where the results of one block go. */
typedef struct {
	Lane lane;
	BadRecords bad;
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
} MapperType;

extern const MapperType words_mapper, lines_mapper, fields_mapper, match_mapper, parse_mapper;

/* Constant, so any number of threads and tasks may use one. */
typedef struct {
	const MapperType *type;
	const void *plan;
} Mapper;

/* Removes the mapper's name and its argument from the operands; fails if they are wrong. */
Mapper take_mapper(Operands *operands);
/* The same mapper with its records in lower case. Call it once. */
Mapper lowered(Mapper mapper);

#endif
