/* The dimension of synthetic line profiles, and the best match to a new one.
 *
 *     cc dimension.c $(fastid config --cflags --libs) -lm && ./a.out
 */
#include <fastid.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { N_PROFILES = 5000, N_WAVELENGTHS = 40 };

static double uniform(void) {
    static int64_t state = 1;
    state = state * 48271 % 2147483647;
    return state / 2147483647.0;
}

/* A Gaussian line with three random parameters. */
static void synthesize(double *profile) {
    double depth = 0.2 + 0.6 * uniform();
    double shift = uniform() - 0.5;
    double width = 0.4 + 0.4 * uniform();
    for (int i = 0; i < N_WAVELENGTHS; i++) {
        double offset = (0.1 * i - 2 - shift) / width;
        profile[i] = 1 - depth * exp(-offset * offset);
    }
}

static void check(int status) {
    if (status == FASTID_OK) return;
    fprintf(stderr, "%s\n", fastid_strerror(status));
    exit(1);
}

int main(void) {
    static double profiles[N_PROFILES][N_WAVELENGTHS];
    double observed[N_WAVELENGTHS], dimension, distance;
    fastid_index *index;
    int64_t best;

    for (int i = 0; i < N_PROFILES; i++) synthesize(profiles[i]);
    check(fastid_mle(profiles[0], N_PROFILES, N_WAVELENGTHS, 20, &dimension));
    printf("dimension %.12f\n", dimension);

    synthesize(observed);
    check(fastid_index_create(profiles[0], N_PROFILES, N_WAVELENGTHS, 0, &index));
    check(fastid_index_query(index, observed, 1, N_WAVELENGTHS, 1, 0, &distance, &best));
    printf("best match %lld at distance %.12f\n", (long long)best, distance);
    fastid_index_free(index);
    return 0;
}
