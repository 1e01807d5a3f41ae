from libc.stdint cimport int32_t, int64_t, uint8_t

from .job cimport Job
from .points cimport Points
from .reducer cimport Reducer
from .rows cimport RowCache


cdef struct RepeatRule:
    # How products can leave two equal rows apart.
    double nearly_zero  # the largest gap, as a share of a usual distance
    # Their squared distances to a third row differ by at most these many squared gaps,
    double slack
    double rounding  # and this share.


cdef struct Gauge:
    # One thread's means of measuring between points, whether or not they have coordinates.
    Job* job
    const Points* points
    double* row
    RowCache cache


cdef void start_gauge(Job* job, Gauge* gauge, const Points* points) noexcept nogil
cdef void measure_from(
    Gauge* gauge, int64_t row, const int32_t* which, int64_t n, double* squared) noexcept nogil
cdef const double* read_distances(
    Job* job, const Points* points, int64_t row, const int32_t* which, int64_t n,
    double* scratch) noexcept nogil
cdef void find_matrix_points(Job* job, Points* points, bint with_repeats) noexcept nogil
cdef void reduce_matrix(
    Job* job, const Points* points, const uint8_t* chosen, Reducer reducer) noexcept nogil
cdef RepeatRule rule_for_repeats(bint single) noexcept nogil
