/* Bytes kept for later: in memory up to a limit, beyond it in a file that has no name. */
#ifndef MR_SYS_SPOOL_H
#define MR_SYS_SPOOL_H

#include "base/sink.h"

typedef struct {
	Sink sink;
	uint64_t size;
	size_t memory_limit;
	Buffer tail; /* what is not in the file yet */
	int fd;
} Spool;

Spool spool_new(size_t memory_limit);
/* Exactly `size` bytes, which must have been written. Threads may read at once. */
void spool_read(const Spool *spool, char *to, size_t size, uint64_t offset);
/* Writes the contents, which must be whole lines, to `sink`. */
void spool_replay(const Spool *spool, Sink *sink);
/* The same for a stretch. `lines` gathers small stretches: write what is left after the last. */
void spool_replay_range(const Spool *spool, uint64_t offset, uint64_t size, Buffer *lines,
                        Sink *sink);
/* Leaves it empty, and ready for more. */
void spool_clear(Spool *spool);

#endif
