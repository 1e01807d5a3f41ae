from libc.stdint cimport int64_t

from .job cimport Job


cdef enum:
    N_DEFAULT_SIZES = 5


cdef struct Graphs:
    # The k-nearest-neighbour graphs of subsamples of n points, with edges to the power gamma.
    int64_t n
    int64_t k
    double gamma
    const int64_t* sizes  # rising, from above k to at most n
    int64_t n_sizes


cdef void fill_default_sizes(int64_t n, int64_t* sizes) noexcept nogil
cdef int64_t needed_depth(Job* job, const Graphs* graphs, double dropped) noexcept nogil
cdef double* weigh_ranks(Job* job, const Graphs* graphs, int64_t depth) noexcept nogil
