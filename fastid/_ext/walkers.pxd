from libc.stdint cimport int32_t, int64_t

from .candidates cimport Batch, Ruler
from .job cimport Job
from .kernels cimport TILE
from .tree cimport Tree


cdef enum:
    MOST_WALKERS = 32  # in a convoy


cdef struct Walker:
    # The state of a search for up to 32 queries.
    float keys[TILE * TILE]
    Batch batch
    Ruler ruler
    Job* job
    int thread
    int64_t n_followers  # the walkers after it in its convoy
    const int32_t* query_rows
    int64_t n_queries
    float* own_tiles  # one for each depth of nesting
    int64_t own_tile_size
    float tail_halves[TILE]  # the queries', less half their floors
    const float* tile  # the queries, in the frame of batch.tree
    bint by_products
    # Work done, for trials and benchmarks.
    int64_t n_leaves_scanned
    int64_t n_pairs  # of a query and a leaf
    int64_t n_pair_axes
    int64_t n_tails
    int64_t n_forks


cdef struct Work:
    int64_t n_distances  # evaluated, roughly or exactly
    int64_t n_products  # multiply-adds in their keys, where two in int16 count as one


cdef Walker** start_walkers(
    Job* job, const Tree* tree, int64_t k, int64_t n_lanes, double cycles) noexcept nogil
cdef Work count_work(const Job* job, const Tree* tree, Walker** walkers) noexcept nogil
