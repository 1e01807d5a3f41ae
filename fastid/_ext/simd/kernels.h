/* The vector micro-kernels, as one table of functions per instruction set.
 *
 * A tile holds 32 rows axis by axis: tile[axis * 32 + lane]. A set of lanes is a
 * 32-bit mask. A key is a float32 squared distance, good only for filtering.
 * A sketch is a piece of a row in int16, two values to a word, with one scale.
 */
#ifndef FASTID_KERNELS_H
#define FASTID_KERNELS_H

#include <stdint.h>

#define FASTID_TILE 32
/* Kernels may read and write this many entries past the end of a candidate list. */
#define FASTID_OVERRUN 16
#define FASTID_PIECE 128 /* the most columns in a sketch */
#define FASTID_RUN 16 /* rows of keys that a sorting network takes at once */
#define FASTID_CHAIN 8 /* ranks that `least` finds in a pass */

/* The candidate neighbours of 32 queries; list i starts at i * capacity. */
typedef struct {
    float limits[FASTID_TILE];     /* a point whose key is larger cannot be a neighbour */
    int32_t counts[FASTID_TILE];
    int32_t triggers[FASTID_TILE]; /* the count at which a list is reported full */
    float *keys;
    int32_t *positions;
    int64_t capacity;
} fastid_lists;

/* A run of axes of two tiles. */
typedef struct {
    const float *queries, *points;
    const float *query_halves, *point_halves; /* half squared norms over these axes */
    const float *query_scales, *point_scales; /* for sketches, whose axes are words */
    int64_t n_axes;
    int first; /* overwrite the keys rather than add to them */
} fastid_stage;

typedef uint32_t (*fastid_scan)(const fastid_stage *, uint32_t, const float *, float *);

/* What 32 queries know of a node's two children. */
typedef struct {
    float gaps[2][FASTID_TILE]; /* lower bounds of the keys in each */
    uint32_t within[2];         /* the active queries whose limit reaches each */
    int nearer;                 /* the child that most of those are nearer to */
} fastid_fork;

typedef void (*fastid_bound)(const float *, const float *, int64_t, uint32_t, const float *,
                             fastid_fork *);

/* The products of n points, or their squared distances with DBL_MAX on the diagonal. */
typedef struct {
    const double *panels; /* 32 points side by side */
    int64_t tile_step, axis_step;
    const double *norms; /* squared; only for distances */
    int64_t n, depth;
    int as_distances;
    double *matrix; /* with rows and columns padded to whole vectors */
    int64_t stride;
} fastid_square;

typedef struct {
    const char *name;
    int sketches_pay; /* int16 products are faster than float32 ones */
    int n_doubles;    /* in a vector */
    fastid_scan scan_by_differences, scan_by_products, scan_sketches, add_tails;
    fastid_bound bound_boxes, bound_balls;
    uint32_t (*at_most)(const float *, const float *);
    uint32_t (*collect)(fastid_lists *, const float *, uint32_t, int32_t, uint32_t);
    uint32_t (*collect_mirrored)(fastid_lists *, const float *, uint32_t, int32_t);
    int64_t (*narrow)(float *, int64_t, int64_t, int64_t, float *);
    int64_t (*keep)(const float *, const int32_t *, int64_t, float, float, float *, int32_t *);
    void (*rank)(const int32_t *, int64_t, int32_t *);
    void (*sort_lanes)(float *, int64_t, int64_t, int64_t);
    void (*add_keys)(const float *, int64_t, int64_t, int, double *);
    void (*exact)(const double *, const char *const *, int64_t, int64_t, int, double *);
    uint64_t (*fingerprint)(const double *, const uint64_t *, int64_t, uint32_t *);
    void (*transpose)(const double *const *, int64_t, const double *, double, int64_t, double *,
                      double *);
    void (*round_tile)(const double *, int64_t, float *, double *);
    void (*sketch)(const double *, int64_t, uint32_t *, float *, double *);
    void (*product)(const double *, int64_t, int64_t, int64_t, const double *, int64_t, int64_t,
                    int64_t, double *, int64_t);
    void (*logarithms)(const double *, int64_t, double, double *);
    void (*accumulate)(const double *, int64_t, double *, int64_t);
    int (*fill_square)(const fastid_square *);
    void (*least)(const double *, int64_t, int64_t, int64_t, uint64_t, double *, double *);
    void (*count_below)(const double *, int64_t, int64_t, int64_t, const double *, int64_t,
                        int64_t *);
    void (*sum_pairs)(const double *, const double *, int64_t, int64_t, double *);
    void (*sum_chords)(const double *, const double *, int64_t, int64_t, double, double *);
    void (*reflect)(double *, int64_t, double *, double *);
    int (*sweep)(double *, double *, int64_t);
    void (*converge)(const double *, const double *, int64_t, const double *, double *, int64_t,
                     double *);
    void (*reflect_back)(double *, int64_t, double *, int64_t, int64_t);
} fastid_kernels;

/* The tables that this processor can run, best first, then NULL. */
const fastid_kernels *fastid_supported_kernels(int rank);

#endif
