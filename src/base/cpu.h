/*
 * Loops that gain most have a second body for AVX-512, chosen at run time. Such a body stands
 * under "#ifdef AVX512_BODY", is marked with it, and is called only if has_avx512.
 */
#ifndef MR_BASE_CPU_H
#define MR_BASE_CPU_H

#include <stdbool.h>

#if defined(__x86_64__) && !defined(MR_PORTABLE)
#define AVX512_BODY __attribute__((target("avx512f,avx512bw,avx512cd,avx512vbmi2,bmi2,popcnt")))
#endif

/* False until cpu_detect; tests clear it to hold one body against the other. */
extern bool has_avx512;

void cpu_detect(void);

#endif
