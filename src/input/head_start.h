/* Keeps a producer at work before its pipe has a reader: a thread saves what comes. */
#ifndef MR_INPUT_HEAD_START_H
#define MR_INPUT_HEAD_START_H

#include "base/span.h"

typedef struct HeadStart HeadStart;

/* Saves what fits in `room`. The end of the pipe, or an error, is left for its reader to meet. */
HeadStart *head_start_new(int fd, char *room, size_t size);
/* Gives the next bytes. The saving stops when none is left; after 0, the rest is in the pipe. */
size_t head_start_take(HeadStart *saved, char *to, size_t size);
/* Waits until the pipe yields or ends, if the thread is reading it. NULL is harmless. */
void head_start_free(HeadStart *saved);

#endif
