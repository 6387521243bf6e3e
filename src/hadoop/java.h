/* Java's ways with numbers and text, where Hadoop's output shows them. */
#ifndef MR_HADOOP_JAVA_H
#define MR_HADOOP_JAVA_H

#include "base/buffer.h"

/* The fewest digits that read back the same: 1.0, 0.001, 1.0E7, 1.0E-4. */
void java_format_double(Buffer *to, double number);
/* Orders UTF-8 texts as their UTF-16 forms are ordered. */
int java_compare(Span a, Span b);
/* The key once Java has decoded and encoded it; in `room` if that changes it. */
Span java_recode(Span key, Buffer *room);
/* String.hashCode of valid UTF-8. */
uint32_t java_hash_string(Span text);

#endif
