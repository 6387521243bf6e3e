/* KEYDEFs as Hadoop's KeyFieldBased classes read them. */
#ifndef MR_HADOOP_COMPARATOR_H
#define MR_HADOOP_COMPARATOR_H

#include "sort/order.h"

/* The bytes of a key that a KEYDEF takes; false if there are none. */
bool keydef_locate_in_key(const KeyDef *key, Span text, char separator, Span *range);

/* KeyFieldBasedComparator, on a pair's unpacked key; with no keys, all of that is one. */
Order order_of_pairs(KeyDefs keys, unsigned flags, char separator);

#endif
