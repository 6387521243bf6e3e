/* The LIST of the fields mapper, as the user wrote it. */
#ifndef MR_MAP_FIELDLIST_H
#define MR_MAP_FIELDLIST_H

#include "base/span.h"

/* Counted from 0, and without `end`. */
typedef struct {
	size_t first;
	size_t end; /* SIZE_MAX for all the rest */
} Range;

typedef enum { ITEM_NUMBERED, ITEM_NAMED, ITEM_CONSTANT, ITEM_PATH } ItemKind;

typedef struct {
	ItemKind kind;
	Range fields;     /* {0, 0} if it takes none, or has only a name so far */
	Range characters; /* {0, 0} for whole fields */
	Span text;        /* the name or the constant */
	Span spelling;    /* the whole item */
} FieldItem;

typedef struct {
	size_t count;
	FieldItem items[];
} FieldList;

/* Fails with a usage error if `text`, which must outlive the result, is no list. */
FieldList *field_list_parse(const char *text);

#endif
