#ifdef __x86_64__
#define TABLE fastid_avx2
#define NAME "avx2"
#define LANES 8
#define REGISTERS 16
#define TARGET __attribute__((target("avx2,fma,bmi,bmi2,popcnt")))
#define USE_AVX2
#include "table.h"
#endif
