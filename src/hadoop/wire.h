/*
 * Pair mode, which --hadoop turns on. A record between tools is then PACKEDKEY<tab>VALUE. Packing
 * writes 0x08 as 0x08 'a' and a tab as 0x08 'b', so a key holds no tab and sorts as it did.
 */
#ifndef MR_HADOOP_WIRE_H
#define MR_HADOOP_WIRE_H

#include "job/stage.h"

typedef struct {
	Wire wire;
	bool is_on;
	size_t key_fields; /* of a printed line */
	Span cut;          /* between the fields of a printed line */
	Span join;         /* between key and value, for a program */
	Span output;       /* between key and value, from the last stage; otherwise empty */
	bool as_printed;
	char key_separator; /* between the fields that KEYDEFs count */
	bool hashes_strings;
	bool largest_first;
} HadoopOptions;

/* Takes an argument of --hadoop, which must last; fails if it is no setting. Start with zeros. */
void hadoop_set(HadoopOptions *hadoop, const char *setting);

/* `out` has room for as many bytes as `packed`. Returns the end of the key. */
char *unpack_key(char *out, Span packed);

#endif
