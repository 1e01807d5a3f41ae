#ifdef __x86_64__
#define TABLE fastid_avx512vnni
#define NAME "avx512vnni"
#define LANES 16
#define REGISTERS 32
#define TARGET \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,avx512vnni,fma,bmi,bmi2,popcnt")))
#define USE_AVX512
#define USE_VNNI
#include "table.h"
#endif
