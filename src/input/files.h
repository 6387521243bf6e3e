/* The files that operands name. */
#ifndef MR_INPUT_FILES_H
#define MR_INPUT_FILES_H

#include "base/buffer.h"
#include "input/format.h"

typedef struct {
	const char *path; /* as given; "-" for stdin */
	const char *name; /* for messages */
	const Dialect *dialect;
	const char *decompressor;
	bool is_file; /* a regular one, whose size is known */
	bool is_counter_file;
	uint64_t size;

	/* Only the records that start in this stretch of bytes are read. */
	uint64_t share_start;
	uint64_t share_end;

	/* Learnt by the first reader. */
	bool has_cr_lines;
	bool has_shown_separator;
	Buffer header; /* a whole record, with its LF */
	uint64_t header_line;
	struct Reader *ahead; /* has begun before its turn; reader_open goes on with it */
	uint64_t uncounted;   /* line numbers start after these bytes */
	uint64_t uncounted_lines;
} Input;

typedef struct {
	Input *items;
	size_t count;
} Inputs;

/*
 * Expands directories, leaving out the counter file, if one is named; no operand means stdin.
 * Fails if something is missing. The dialect must last.
 */
Inputs inputs_named(Operands operands, const Dialect *dialect, const char *counters_path);
/* For NULL, which stands for a stage's own data, it is the zero value. */
const Dialect *dialect_of(const Input *input);
/* A new list, with the records of share `index` out of `count` equal ones. */
Inputs inputs_of_share(Inputs inputs, size_t index, size_t count);
/* Ties go in name order. */
void inputs_put_largest_first(Inputs inputs);
/* The bytes that will be read; 0 if that is not known. */
uint64_t inputs_size(Inputs inputs);

/* Leaves stdin open, and the counter file: closing that would drop the stage's locks on it. */
void input_close(const Input *input, int fd);
/* Whether its records can be found by their place in the file. */
bool input_is_seekable(const Input *input);
/* The lines that a reader skipped without counting. Slow the first time. */
uint64_t input_uncounted_lines(Input *input);
/* Whether it is stdin inside a task: some piece from the middle of the job's input. */
bool is_task_stdin(const Input *input);
/* Under mr.mk: whether the lines of stdin are those of the task's input, from its first. */
bool reads_task_input(void);
/* The program that a file's name calls for, or NULL. */
const char *decompressor_for(Span name);

#endif
