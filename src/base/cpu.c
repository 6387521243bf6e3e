#include "base/cpu.h"

bool has_avx512;

void cpu_detect(void)
{
#ifdef AVX512_BODY
	has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512cd") &&
	             __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("bmi2");
#endif
}
