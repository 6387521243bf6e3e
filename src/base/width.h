/* The columns that UTF-8 text with no control bytes takes in a terminal, whatever the locale. */
#ifndef MR_BASE_WIDTH_H
#define MR_BASE_WIDTH_H

#include "base/span.h"

size_t text_width(Span text);
/* The longest start of `text` that fits in `most` columns; `width` gets those that it takes. */
Span clip_to_width(Span text, size_t most, size_t *width);

#endif
