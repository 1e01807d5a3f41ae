/* Times calls from C: ./a.out ROWS.bin N_ROWS N_FEATURES. Prints the best seconds of the MLE, of one
 * query, of one query among 32, and of one query in an index of one row. */
#include <fastid.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double time_queries(const double *x, int64_t n_rows, int64_t d, const double *queries,
                           int64_t batch) {
    double distances[32], best = INFINITY;
    int64_t indices[32];
    fastid_index *index;
    if (fastid_index_create(x, n_rows, d, 0, &index)) exit(1);
    for (int turn = 0; turn < 30; turn++) {
        double start = now();
        for (int64_t i = 0; i < 1024; i += batch)
            if (fastid_index_query(index, queries + i * d, batch, d, 1, 0, distances, indices))
                exit(1);
        best = fmin(best, (now() - start) / 1024);
    }
    fastid_index_free(index);
    return best;
}

int main(int argc, char **argv) {
    int64_t n = atoll(argv[2]), d = atoll(argv[argc - 1]);
    double *x = malloc(8 * n * d), dimension, best = INFINITY;
    if (!fread(x, 8 * n * d, 1, fopen(argv[1], "rb"))) return 1;
    for (double end = now() + 2, start; (start = now()) < end; best = fmin(best, now() - start))
        if (fastid_mle(x, n, d, 20, &dimension)) return 1;
    const double *queries = x + (n - 1024) * d;
    printf("%g %g %g %g\n", best, time_queries(x, n - 1024, d, queries, 1),
           time_queries(x, n - 1024, d, queries, 32), time_queries(x, 1, d, queries, 1));
}
