/* Prints the float32 multiply-adds a second that one core does when nothing else holds it up. */
#include <stdio.h>
#include <time.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif
#define CHAINS 12
#define STEPS 20000000

typedef float floats __attribute__((vector_size(4 * LANES)));

int main(int argc, char **argv) {
    floats sums[CHAINS], factor = (floats){0} + 0.5f / argc, total = {0};
    struct timespec start, end;
    for (int i = 0; i < CHAINS; i++) sums[i] = factor * (float)i;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long step = 0; step < STEPS; step++) {
        _Pragma("GCC unroll 16") for (int i = 0; i < CHAINS; i++)
            sums[i] = sums[i] * factor + factor;
    }
    clock_gettime(CLOCK_MONOTONIC, &end);
    for (int i = 0; i < CHAINS; i++) total += sums[i];
    double seconds = end.tv_sec - start.tv_sec + 1e-9 * (end.tv_nsec - start.tv_nsec);
    printf("%g\n", (double)STEPS * CHAINS * LANES / seconds);
    return total[0] < 0;
}
