/* From a file's header row to its Schema, and from wanted names to its columns. */
#ifndef MR_INPUT_HEADER_H
#define MR_INPUT_HEADER_H

#include "field/schema.h"
#include "input/files.h"

/* Frees what the schema held. It is empty if the input has no header. */
void read_schema(Schema *schema, const Input *input);
/* What a selector means in this input. Fails, with a hint, if no column has its name. */
Selector resolve_in(Selector selector, const Schema *schema, const Input *input);

/*
 * Under mr-map -N: for each column of the dialect's model, the place of its namesake in `own`, or
 * SIZE_MAX. A new array; NULL if whatever is wanted by place is in its place. Fails if something
 * wanted is absent, or would be lost.
 */
size_t *match_columns(const Selectors *wanted, const Schema *own, const Input *input);

/* Fills `fields` with those that --numbers lists, as they are in this input. */
void resolve_styled(Selectors *fields, const Schema *schema, const Input *input);

/* Why the dialect has no such field, as a new string; NULL unless it is one by place under --json
 * or --logfmt. */
char *placeless_fault(const Dialect *dialect, const Selector *selector);
/* Whether fields may be chosen by name. */
bool gives_names(const Dialect *dialect);
/* For a list of `fields`: fails with a usage error if a name is wanted and the dialect gives none.
 */
void check_wanted(const Selectors *wanted, const Dialect *dialect);
/* The same for the lists of --numbers, given all the columns that the job reads. */
void check_styled(const Selectors *wanted, const Dialect *dialect);
/*
 * Call once the inputs are read, so that files without a record are checked too. Fails if a header
 * lacks a wanted name, and warns if it differs from that of `first` where a column goes by place.
 * `first` is the job's first input, which under --split may be in another share.
 */
void check_headers(const Selectors *wanted, Inputs inputs, Input first);

#endif
