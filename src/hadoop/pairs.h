/*
 * Pair mode, which --hadoop turns on. A record between tools is then PACKEDKEY<tab>VALUE. Packing
 * writes 0x08 as 0x08 'a' and a tab as 0x08 'b', so a key holds no tab and sorts as it did.
 */
#ifndef MR_HADOOP_PAIRS_H
#define MR_HADOOP_PAIRS_H

#include "base/sink.h"

typedef struct {
	bool is_on;
	size_t key_fields; /* of a printed line */
	Span cut;          /* between the fields of a printed line */
	Span join;         /* between key and value, for a program */
	Span output;       /* between key and value, from the last stage; otherwise empty */
	bool as_printed;
	char key_separator; /* between the fields that KEYDEFs count */
	bool hashes_strings;
	bool largest_first;
} PairSettings;

extern PairSettings pairs;

/* Takes an argument of --hadoop, which must last; fails if it is no setting. */
void pairs_set(const char *setting);

/* `out` has room for as many bytes as `packed`. Returns the end of the key. */
char *unpack_key(char *out, Span packed);

/*
 * Makes each CR that ends a line by itself a LF, from `from` on. A last CR is left, as a LF may
 * follow: the next call looks back at it. Returns where it began to look.
 */
size_t end_lines_at_crs(Buffer *bytes, size_t from);

/* Rewrites lines on their way to another sink. Zero-initialise it; free `lines`. */
typedef struct {
	Sink sink;
	Sink *next;
	Span separator;
	Buffer lines;
	bool is_mid_line;
} PairAdaptor;

/* Each returns the sink to write to, which is `next` itself if there is nothing to do. */

/* Cuts printed lines into pairs. */
Sink *pairs_from_lines(PairAdaptor *adaptor, Sink *next);
/* The same, unless the settings make this stage the last. */
Sink *results_from_lines(PairAdaptor *adaptor, Sink *next);
/* Leaves pairs as they are, unless the settings make this stage the last. */
Sink *results_from_pairs(PairAdaptor *adaptor, Sink *next);
/* Joins pairs into the lines that a program reads. */
Sink *lines_from_pairs(PairAdaptor *adaptor, Sink *next);

#endif
