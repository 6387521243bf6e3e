/* A stable sort of any number of lines within a memory budget. */
#ifndef MR_SORT_SORTER_H
#define MR_SORT_SORTER_H

#include "sort/merge.h"

/* Sorts a whole source, with all of the budget. */
void sort_source(SortRules rules, Source *source, Sink *out);

typedef struct Sorter Sorter;

Sorter *sorter_new(SortRules rules, size_t memory);
void sorter_free(Sorter *sorter);

/* Instead of spilling, a full sorter calls `drain`, which must call sorter_drain. */
void sorter_never_spill(Sorter *sorter, void (*drain)(void *context, Sorter *sorter),
                        void *context);

/* Takes all of a source, on every thread, and adds to RECORDS_IN. */
void sorter_read(Sorter *sorter, Source *source);
/* Takes lines from one thread at a time. */
Sink *sorter_sink(Sorter *sorter);
bool sorter_is_empty(const Sorter *sorter);

/* Writes everything in order, and leaves the sorter empty. */
void sorter_drain(Sorter *sorter, Sink *out);

#endif
