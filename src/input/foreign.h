/* What other programs leave in a file: byte order marks where files were joined, and commas. */
#ifndef MR_INPUT_FOREIGN_H
#define MR_INPUT_FOREIGN_H

#include "input/block.h"

/* What follows the byte order marks at the start of a line, which ends with LF. */
const char *past_boms(const char *line);
/* Drops the byte order marks that start lines of a fresh block, or warns of them, by the dialect.
 */
void settle_line_boms(Block *block);

bool is_named_csv(const Input *input);
/* Warns if the tool takes keys by tabs, and a .csv file's first separator is none. */
void doubt_csv_file(const Block *block);

#endif
