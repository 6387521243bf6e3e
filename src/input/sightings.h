/*
 * Where records name their own fields, a mistyped name is only ever missing. This notes which
 * wanted names some record had, to warn of the others. Any number of threads may use one.
 */
#ifndef MR_INPUT_SIGHTINGS_H
#define MR_INPUT_SIGHTINGS_H

#include "input/block.h"

typedef struct Sightings Sightings;

/* `wanted` must last. */
Sightings *sightings_new(const Selectors *wanted);
/* Looks for a cell that is not absent_cell(). */
void sightings_note(Sightings *sightings, const Rows *rows, size_t column);
/* After a block's rows: if it starts a file, looks there for names near those not yet seen. */
void sightings_sample(Sightings *sightings, const Block *block);
/* Once all the input is read. */
void sightings_warn(const Sightings *sightings);

#endif
