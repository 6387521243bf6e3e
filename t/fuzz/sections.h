/* Comes first in every product file, so that the fuzzer can find and reset its variables. */
#pragma clang section data = "mr_data" bss = "mr_bss"

/* The sandbox has one thread, and these need resetting too. */
#define _Thread_local /* NOLINT */
