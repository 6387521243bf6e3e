/* Turns blocks written in the dialect into plain TSV, a line for each record. */
#ifndef MR_MAP_DECODE_H
#define MR_MAP_DECODE_H

#include "map/notes.h"

/* One for each worker. Zero-initialise it. */
typedef struct {
	Block plain;        /* its text is empty if every record was set aside */
	size_t records;     /* broken ones too */
	Notes notes;        /* its doubts point into the raw block */
	const Input *input; /* whose header the notes hold */
	Buffer split;
	Buffer rewritten;
} Decoder;

/* Fills the decoder. What it holds is valid until the next call, and as long as `raw`. */
void decode_block(Decoder *decoder, const Block *raw);
/* Points the bad lines of the plain block at their raw records, and adds the broken records. */
void decode_trace_bad(Decoder *decoder, const Block *raw, BadRecords *bad);
/* Adds the doubts about lines of the plain block to the notes. */
void decode_trace_doubts(Decoder *decoder, const Block *raw, const Doubts *doubts);
void decoder_free(Decoder *decoder);

/* The input's header as TSV, kept in `store`, without its LF; empty if there is none. */
Span decode_header(const Input *input, Buffer *store);

#endif
