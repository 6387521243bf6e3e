/* Holds rows against their file's header. Rows are TSV, padded, and without their LF. */
#ifndef MR_MAP_HEADER_H
#define MR_MAP_HEADER_H

#include "base/buffer.h"

/* Zero-initialise it, then call header_learn. */
typedef struct {
	size_t width; /* SIZE_MAX lets any row pass */
	Buffer names; /* by header_add_names, after a tab; empty if there are fewer than two */
	/* For each byte that a blank row or one of names can start with, the next one's low bits.
	 */
	uint32_t starts[UINT8_MAX + 1];
	bool ends[UINT8_MAX + 1];
	Buffer scratch;
} Header;

typedef enum {
	ROW_RECORD,
	ROW_WIDE,     /* it has a value past the header's last field */
	ROW_HEADER,   /* the same names, whatever their case, padding or quotes */
	ROW_SHUFFLED, /* the same names in another order */
} RowKind;

/* An empty row stands for no header. */
void header_learn(Header *header, Span row);
void header_free(Header *header);

/* False for most records, and for no other kind of row. Reads two bytes of any row. */
ALWAYS_INLINE bool header_suspects(const Header *header, const char *row, size_t tabs)
{
	return tabs >= header->width ||
	       (header->starts[(unsigned char)row[0]] >> ((unsigned char)row[1] & 31) & 1);
}

RowKind header_judge(Header *header, Span row, size_t tabs);

/* Adds the fields as they are compared, with a tab after each, less the empty ones at the end. */
void header_add_names(Buffer *to, Span row);
Span unpadded(Span name);

#endif
