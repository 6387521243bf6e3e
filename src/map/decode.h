/* Turns blocks written in the dialect into plain TSV, a line for each record. */
#ifndef MR_MAP_DECODE_H
#define MR_MAP_DECODE_H

#include "record/bad.h"

/* One for each worker. Zero-initialise it. */
typedef struct {
	Block plain;    /* its text is empty if every record was broken */
	size_t records; /* broken ones too */
	BadRecords broken;
	Buffer split;
	Buffer rewritten;
} Decoder;

/* Fills the decoder. What it holds is valid until the next call, and as long as `raw`. */
void decode_block(Decoder *decoder, const Block *raw);
/* Points the bad lines of the plain block at their raw records, and adds the broken records. */
void decode_trace_bad(Decoder *decoder, const Block *raw, BadRecords *bad);
void decoder_free(Decoder *decoder);

/* Sets `tsv_line` to the input's header as TSV, with its LF; empty if there is none. */
void decode_header(const Input *input, Buffer *tsv_line);

#endif
