"""The chance that a point's j-th neighbour gives an edge in a random subsample.

Both points must be drawn, and fewer than k of the j - 1 nearer ones. These chances turn
one search into the exact mean of a graph's length over all subsamples.
"""

from libc.math cimport rint

from .job cimport allocate, allocate_zeros, release


cdef void fill_default_sizes(int64_t n, int64_t* sizes) noexcept nogil:
    """Evenly spaced from n / 2 to n."""
    cdef int64_t i
    for i in range(N_DEFAULT_SIZES):
        sizes[i] = <int64_t>rint(0.5 * n * (1 + i / (N_DEFAULT_SIZES - 1.0)))


cdef double pass_point(
    int64_t n_points, int64_t n_drawn, int64_t n_passed, int64_t k, double* chances
) noexcept nogil:
    """`chances[t]` is that t < k of the points passed are drawn. Passes one more, and sums them."""
    cdef int64_t t, n_left = n_points - n_passed
    cdef double drawn, carried = 0, total = 0
    if n_left <= 0:
        return 0
    for t in range(min(k, n_passed + 2)):
        drawn = chances[t] * (min(n_drawn - t, n_left) / <double>n_left)
        chances[t], carried = chances[t] - drawn + carried, drawn
        total += chances[t]
    return total


cdef int64_t needed_depth(Job* job, const Graphs* graphs, double dropped) noexcept nogil:
    """How many neighbours give all but this share of the smallest graph's edges."""
    cdef double* chances = <double*>allocate_zeros(job, 8 * graphs.k)
    cdef int64_t t, depth = 0
    cdef double missing = graphs.k
    if job.status:
        return graphs.k
    chances[0] = 1
    while missing > dropped * graphs.k and depth < graphs.n - 1:
        pass_point(graphs.n - 1, graphs.sizes[0] - 1, depth, graphs.k, chances)
        depth, missing = depth + 1, 0
        for t in range(min(graphs.k, depth + 1)):
            missing += chances[t] * (graphs.k - t)
    release(job, chances)
    return depth


cdef double* weigh_ranks(Job* job, const Graphs* graphs, int64_t depth) noexcept nogil:
    """The chances for the nearest `depth` neighbours, as [rank][size]."""
    cdef double* weights = <double*>allocate(job, 8 * depth * graphs.n_sizes)
    cdef double* chances
    cdef double few_nearer
    cdef int64_t q, rank, size
    for q in range(graphs.n_sizes):
        chances = <double*>allocate_zeros(job, 8 * graphs.k)
        if job.status:
            return NULL
        size, few_nearer, chances[0] = graphs.sizes[q], 1, 1
        for rank in range(depth):
            weights[rank * graphs.n_sizes + q] = (
                size / <double>graphs.n * (size - 1) / (graphs.n - 1) * few_nearer)
            few_nearer = pass_point(graphs.n - 2, size - 2, rank, graphs.k, chances)
        release(job, chances)
    return weights
