/*
 * How a tool ends. Success, failure, a closed pipe and a signal all take one way out, which
 * runs the clean-up hooks, newest first, on one thread while the others are still alive.
 */
#ifndef MR_BASE_ENDING_H
#define MR_BASE_ENDING_H

#include <stdbool.h>

enum { EXIT_DATA = 1, EXIT_TROUBLE = 2, LONGEST_MESSAGE = 16384 };

typedef enum { ENDING_OK, ENDING_PIPE, ENDING_FAILED } Ending;

/* A hook that fails is not run again; the remaining ones see ENDING_FAILED. */
typedef void EndingHook(Ending ending);

/* Adding a hook again changes nothing. */
void at_ending(EndingHook *hook);

/*
 * Between these no other thread can begin the ending, so hooks never meet half-made state.
 * They nest, and the holder may fail. Do not wait for another thread inside.
 * A thread that is about to end the tool need not unlock.
 */
void lock_exit(void);
void unlock_exit(void);

/* For a signal handler: the next thread to call lock_exit ends the tool instead. */
void note_fatal_signal(int number);
/* Its number, or 0. */
int noted_fatal_signal(void);

/* Beneath base/message.h: prints text that is fit for a terminal, and `error`'s unless it is 0. */
void print_message(const char *text, int error);

_Noreturn void end_with_message(int status, const char *text, int error);
_Noreturn void end_tool(int status);
_Noreturn void end_by_signal(int number);
/* Ends by SIGPIPE; inside an attempt with status 0, so as not to hide a failure upstream. */
_Noreturn void end_by_closed_pipe(void);

#endif
