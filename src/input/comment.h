/* --comment: lines that are passed over where a record would start. */
#ifndef MR_INPUT_COMMENT_H
#define MR_INPUT_COMMENT_H

#include "input/format.h"

/* `lines` ends with LF. Whether the first of them is one. */
bool is_comment(const Dialect *dialect, Span lines);
/*
 * Where the first such line starts, among those that start before `limit`; else `limit`.
 * It may be inside a record that spans lines. `lines` is padded, and holds `limit` bytes.
 */
size_t comment_offset(const Dialect *dialect, Span lines, size_t limit);
/* The size of some records that come before any comment: 0 only if the first line is one. */
size_t uncommented_size(const Dialect *dialect, Span records);

#endif
