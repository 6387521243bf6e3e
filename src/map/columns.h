/* Finds columns by their names in a header, whatever their case or padding. */
#ifndef MR_MAP_COLUMNS_H
#define MR_MAP_COLUMNS_H

#include "input/files.h"
#include "map/fieldlist.h"

/* A named item with its field in this input. Fails unless exactly one column has the name. */
FieldItem column_locate(FieldItem item, const Input *input);
/* Warns if two headers do not have the same names in these fields. */
void columns_compare(const Input *input, const Input *first, Range fields);
/* As a mapper's check_header, for one that takes all fields by their place. */
void columns_compare_all(const void *plan, const Input *input, const Input *first);
/* Warns if the header's quotes were misread. */
void columns_doubt_quotes(const Input *input);

#endif
