/* fastid for C and C++. Build with: cc use.c $(fastid config --cflags --libs)
 *
 * Samples are rows, as x[n_samples][n_features]. Indices count from 0. Every function may be
 * called from any thread, and returns a status: its outputs, which belong to the caller, hold
 * results only if that is 0. An n_threads of 0 asks for all usable cores. See docs/embedding.md.
 */
#ifndef FASTID_H
#define FASTID_H

#include <stdint.h>

enum {
    FASTID_OK = 0,
    FASTID_NOT_STARTED = 1,
    FASTID_BAD_ARGUMENT = 2,
    FASTID_BAD_K = 3,
    FASTID_TOO_LARGE = 4,
    FASTID_TOO_FEW_ROWS = 5,
    FASTID_NOT_FINITE = 6,
    FASTID_NO_DIMENSION = 7,
    FASTID_RANGE_TOO_WIDE = 8,
    FASTID_NO_MEMORY = 9,
    FASTID_NO_ROOM = 10
};

/* Estimates leave out rows that are not finite, and repeats of a row. */
typedef struct {
    double dimension;
    double standard_error; /* from sampling alone */
    double tied_share;     /* of the neighbours' distances; above 0.05, ties distort the estimate */
    int64_t n_samples;     /* the rows used */
    int64_t n_duplicates;
    int64_t n_invalid;
} fastid_estimate;

typedef struct fastid_index fastid_index;

/* A Python extension needs no library: after Python.h, these are defined below. */
#if defined(Py_PYTHON_H) && !defined(FASTID_LIBRARY)
#define FASTID_API static inline
#else
#define FASTID_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Loads fastid, which the first call of any other function would otherwise do. */
FASTID_API int fastid_start(void);

/* A sentence for a status. It is never freed. */
FASTID_API const char *fastid_strerror(int status);

/* The maximum-likelihood dimension at the scale of k >= 3 neighbours. 20 is usual. */
FASTID_API int fastid_mle(const double *x, int64_t n_samples, int64_t n_features, int64_t k,
                          double *dimension);

/* The same, in full. Unless it is NULL, local[n_samples] gets each row's own dimension, or NaN. */
FASTID_API int fastid_mle_local(const double *x, int64_t n_samples, int64_t n_features, int64_t k,
                                int n_threads, fastid_estimate *estimate, double *local);

/* The dimension for every k from 3 to k_max, by both averages, each in k_max - 2 entries. A k at
 * which all neighbours tie gets NaN. `direct` may be NULL. */
FASTID_API int fastid_mle_curve(const double *x, int64_t n_samples, int64_t n_features,
                                int64_t k_max, int n_threads, double *inverse, double *direct);

/* The dimension from the growth of the graph of k >= 1 neighbours, with its edges to the power
 * gamma, which is above 0 and at most 8. 5 and 1 are usual. */
FASTID_API int fastid_graph_length(const double *x, int64_t n_samples, int64_t n_features,
                                   int64_t k, double gamma, int n_threads,
                                   fastid_estimate *estimate);

/* The patches of an odd size in images[n_images][height][width], as rows of n_images * size * size
 * values, for every stride-th pixel that is set in mask[height][width]. Patches that cross the
 * border or hold a value that is not finite are left out.
 *
 * `patches` has room for `capacity` rows; pass NULL to get only n_patches. centers[height][width]
 * is set to 1 where a patch is taken. `mask` and `centers` may be NULL. */
FASTID_API int fastid_extract_patches(const double *images, int64_t n_images, int64_t height,
                                      int64_t width, const uint8_t *mask, int64_t size,
                                      int64_t stride, int n_threads, int64_t capacity,
                                      double *patches, uint8_t *centers, int64_t *n_patches);

/* An index keeps its own copy of the rows, which must be finite. On failure *index is NULL. */
FASTID_API int fastid_index_create(const double *x, int64_t n_samples, int64_t n_features,
                                   int n_threads, fastid_index **index);

/* The k nearest rows to each of queries[n_queries][n_features], nearest first and ties by lower
 * index, in indices[n_queries][k] and distances[n_queries][k]. */
FASTID_API int fastid_index_query(const fastid_index *index, const double *queries,
                                  int64_t n_queries, int64_t n_features, int64_t k, int n_threads,
                                  double *distances, int64_t *indices);

/* No query may still be running. NULL is ignored. */
FASTID_API void fastid_index_free(fastid_index *index);

#ifdef __cplusplus
}
#endif

#ifdef Py_PYTHON_H
#include "fastid_forward.h"
#endif

#endif
