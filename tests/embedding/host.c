/* A host with its own signal handlers, locale, traps and threads, which fastid must leave alone. */
#define _GNU_SOURCE
#include <assert.h>
#include <dirent.h>
#include <fastid.h>
#include <fenv.h>
#include <locale.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 30000, D = 6, N_HOSTS = 6 };
static double x[N][D], dimensions[N_HOSTS];
static fastid_index *shared;

static int count_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    int count = -2;
    while (readdir(folder)) count++;
    closedir(folder);
    return count;
}

static void *estimate(void *dimension) {
    assert(!fastid_mle(x[0], N, D, 10, dimension));
    return NULL;
}

static void on_threads(void *(*work)(void *)) {
    pthread_t threads[N_HOSTS];
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 512 << 10);
    for (int i = 0; i < N_HOSTS; i++) pthread_create(threads + i, &small, work, dimensions + i);
    for (int i = 0; i < N_HOSTS; i++) pthread_join(threads[i], NULL);
}

static void *query_each(void *unused) {
    for (int64_t row = 0, nearest; row < N; row += 7) {
        double distance;
        assert(!fastid_index_query(shared, x[row], 1, D, 1, 0, &distance, &nearest));
        assert(nearest == row && distance == 0);
    }
    return unused;
}

static void ignore(int number) { (void)number; }

static size_t bytes_in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static void cycle(int count) {
    double distances[3], bad[D] = {NAN};
    int64_t indices[3];
    while (count--) {
        fastid_index *index;
        assert(!fastid_index_create(x[count], 300, D, 0, &index));
        assert(!fastid_index_query(index, x[0], 1, D, 3, 0, distances, indices));
        assert(fastid_index_query(index, bad, 1, D, 3, 0, distances, indices) == FASTID_NOT_FINITE);
        fastid_index_free(index);
        assert(fastid_index_create(bad, 1, D, 0, &index) == FASTID_NOT_FINITE && !index);
    }
}

int main(void) {
    struct sigaction before[32], after;
    for (int i = 0; i < N * D; i++) x[i / D][i % D] = drand48();
    signal(SIGUSR1, ignore);
    for (int i = 1; i < 32; i++) sigaction(i, NULL, before + i);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    fesetround(FE_UPWARD);
    int traps = fegetexcept();

    /* The first calls race to start the interpreter. */
    on_threads(estimate);
    for (int i = 1; i < N_HOSTS; i++) assert(dimensions[i] == dimensions[0]);

    /* The host's pool has the traps too, and no other is started within it. */
    omp_set_max_active_levels(2);
    int most_threads = 0, n_threads = 0;
#pragma omp parallel num_threads(3) reduction(max : most_threads)
    {
        fastid_estimate found;
#pragma omp single
        n_threads = count_threads();
        assert(!fastid_mle_local(x[0], N, D, 10, 4 * (omp_get_thread_num() == 1), &found, NULL));
        assert(found.dimension == dimensions[0]);
        most_threads = count_threads();
    }
    assert(most_threads <= n_threads);
    estimate(dimensions + 1);
    assert(dimensions[1] == dimensions[0]);

    assert(!fastid_index_create(x[0], N, D, 0, &shared));
    on_threads(query_each);
    fastid_index_free(shared);

    cycle(100);
    size_t used = bytes_in_use();
    cycle(10000);
    assert(bytes_in_use() < used + 10000);

    for (int i = 1; i < 32; i++)
        assert(sigaction(i, NULL, &after) || after.sa_handler == before[i].sa_handler);
    assert(!strcmp(setlocale(LC_ALL, NULL), "C") && !getenv("LC_CTYPE"));
    assert(fegetexcept() == traps && fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
    FILE *saved = fopen("x.bin", "w");
    fwrite(x, sizeof x, 1, saved);
    printf("%a", dimensions[0]);
    return fclose(saved);
}
