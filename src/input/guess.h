/*
 * Reading a regular file side by side. Its blocks end at the first record end at or after each
 * multiple of the block size, so a thread can read and clean block N before its turn, on a guess
 * of where the first record starts. The reader takes the block if that is where it stands, and
 * otherwise reads as it would from a pipe. Nothing here fails or warns.
 */
#ifndef MR_INPUT_GUESS_H
#define MR_INPUT_GUESS_H

#include "input/block.h"

#include <pthread.h>

/* How much is read past a multiple, in the hope that it holds the record's end. */
enum { OVERREAD = KIB };

/* Where blocks will lie, if each takes one window of the file. */
typedef struct {
	Input *input; /* NULL if there is no telling */
	int fd;
	uint64_t origin; /* where the input starts in the descriptor */
	uint64_t limit;  /* of the windows that may be read */
	size_t window;
	uint64_t shift; /* a block's window, less its number */
} Outlook;

typedef struct {
	Outlook outlook;
	pthread_rwlock_t lock; /* held by all who read the descriptor */
} Forecast;

#define FORECAST_INIT                                                                              \
	{                                                                                          \
		.lock = PTHREAD_RWLOCK_INITIALIZER                                                 \
	}

/* For one thread at a time. Once it returns, no thread reads by the old outlook. */
void forecast_set(Forecast *forecast, Outlook outlook);
/* Fills the block that has this number, and sets its `guess`; or leaves that empty. */
void guess_block(Forecast *forecast, Block *block);

#endif
