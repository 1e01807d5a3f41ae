from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .neighborhoods cimport Neighborhoods


cdef struct EdgeRule:
    # Sum q of a point is that of weights[rank][q] * distance^gamma over its neighbours.
    double gamma  # 0 stands for the logarithm, and then a sum's weights must add up to 0
    const double* weights
    int64_t depth
    int64_t n_sums


cdef struct Edges:
    # What a search leaves of each point. Points are the distinct rows, numbered in order.
    int64_t n_points
    const int32_t* rows  # of each point
    const int32_t* points  # for each distinct row; NULL if the numbers are the same
    double* sums  # [point][n_sums]
    int64_t n_listed
    int32_t* lists  # [point][n_listed]: the point itself, then the nearest first
    double* lengths  # beside `lists`, if asked for: distance^gamma
    int32_t* order  # with lists: the points, near ones together
    double unit  # what distances at the rows' scale were multiplied by
    double tied_share


cdef void add_edges(
    const EdgeRule* rule, double* squared, double unit, double* sums) noexcept nogil
cdef void add_lengths(const EdgeRule* rule, const double* lengths, double* sums) noexcept nogil
cdef Edges collect_edges(
    Job* job, Neighborhoods* source, EdgeRule rule, int64_t n_listed,
    bint with_lengths) noexcept nogil
