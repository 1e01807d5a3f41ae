from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .neighborhoods cimport Neighborhoods
from .reducer cimport Reducer


cdef struct Ranks:
    # Which of each point's sorted distances are wanted. Rank 0 is the mean of all up to `depth`.
    const int64_t* ranks
    int64_t n_ranks
    int64_t depth
    double unit  # the reciprocal of the rows' scale
    double* out  # [rank][point]
    int64_t n_points


cdef void pick_ranks(
    const Ranks* ranks, int64_t point, const double* squared, int64_t step) noexcept nogil
cdef double squared_bound(double radius) noexcept nogil
cdef void reduce_exactly(
    Job* job, Neighborhoods* source, Reducer reducer, int32_t* order=*) noexcept nogil
cdef double find_ranks(Job* job, Neighborhoods* source, const Ranks* ranks) noexcept nogil
cdef void keep_lists(
    Job* job, Neighborhoods* source, int64_t k, double* distances, int32_t* rows,
    int32_t* order) noexcept nogil
cdef void count_pairs(
    Job* job, Neighborhoods* source, const double* radii, int64_t* counts) noexcept nogil
