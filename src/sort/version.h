/* The order of sort -V, as the manual of GNU coreutils gives it, encoded as bytes. */
#ifndef MR_SORT_VERSION_H
#define MR_SORT_VERSION_H

#include "base/buffer.h"

/* `text` is padded. No code is the start of another, so more may follow it. */
void add_version(Buffer *to, Span text, bool folds);

#endif
