#include <stddef.h>

#include "kernels.h"

extern const fastid_kernels fastid_avx512vnni, fastid_avx512, fastid_avx2, fastid_baseline,
    fastid_emulated512;

const fastid_kernels *fastid_supported_kernels(int rank) {
    const fastid_kernels *tables[5];
    int n = 0;
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    if (HAS("avx2") && HAS("fma") && HAS("bmi") && HAS("bmi2")) {
        if (HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl")) {
            if (HAS("avx512vnni")) tables[n++] = &fastid_avx512vnni;
            tables[n++] = &fastid_avx512;
        }
        tables[n++] = &fastid_avx2;
    }
#endif
    tables[n++] = &fastid_baseline;
    tables[n++] = &fastid_emulated512;
    return rank < n ? tables[rank] : NULL;
}
