from libc.stdint cimport int32_t, int64_t

from .edges cimport EdgeRule
from .job cimport Job
from .matrix cimport Gauge
from .points cimport Points


cdef struct Closed:
    # One thread's means of summing the edges within a set of n rows.
    Gauge gauge
    EdgeRule rule
    int64_t n
    int64_t rough_depth
    double dropped  # the largest weight that a point's ranks beyond rough_depth have in a sum
    float* tiles
    float* keys
    double extent  # the furthest that a row is from the first
    double* squared
    void* sort_scratch


cdef void start_closed(
    Job* job, Closed* closed, const Points* points, EdgeRule rule, int64_t n,
    int64_t rough_depth) noexcept nogil
cdef double sum_roughly(Closed* closed, const int32_t* which, double* sums) noexcept nogil
cdef void sum_exactly(Closed* closed, const int32_t* which, double* sums) noexcept nogil
