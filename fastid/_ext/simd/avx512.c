#ifdef __x86_64__
#define TABLE fastid_avx512
#define NAME "avx512"
#define LANES 16
#define REGISTERS 32
#define TARGET __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,fma,bmi,bmi2,popcnt")))
#define USE_AVX512
#include "table.h"
#endif
