/* An ordering of records. Its keys are encoded as bytes that compare as the records should. */
#ifndef MR_SORT_ORDER_H
#define MR_SORT_ORDER_H

#include "base/buffer.h"
#include "field/keydef.h"

typedef struct {
	KeyDefs keys;
	char separator;
	/* Whether the key is just the line's first fields, which needs no encoding. */
	bool is_plain;
	size_t plain_fields;
	bool is_of_pairs; /* the KEYDEFs see only a pair's unpacked key */
} Order;

/* By the first `fields` fields; with none, all records are equal. */
Order order_by_fields(size_t fields);
/* As sort(1): keys with no flags of their own get `flags`; with no keys, the first `fields` are
 * one. */
Order order_by_keys(KeyDefs keys, unsigned flags, char separator, size_t fields);
/* As Hadoop's KeyFieldBasedComparator; with no keys, the whole key of a pair is one. */
Order order_of_pairs(KeyDefs keys, unsigned flags);

/* Adds the row's encoded key. An empty `misread` gets a field whose number was read only in part.
 */
void order_add_noted_key(const Order *order, const Grid *grid, size_t row, Buffer *to,
                         Span *misread);

static inline void order_add_key(const Order *order, const Grid *grid, size_t row, Buffer *to)
{
	order_add_noted_key(order, grid, row, to, NULL);
}

#endif
