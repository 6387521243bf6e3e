/* Finds columns by their names in a header, whatever their case or padding. */
#ifndef MR_MAP_COLUMNS_H
#define MR_MAP_COLUMNS_H

#include "map/fieldlist.h"
#include "record/input.h"

/* A named item with its field in this input. Fails unless exactly one column has the name. */
FieldItem column_locate(FieldItem item, const Input *input);

#endif
