from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .rows cimport Rows


cdef struct Selection:
    const Rows* rows
    const int32_t* which


cdef void find_moments(
    Job* job, const Selection* selections, int64_t n_selections, int64_t n_which, double unit,
    double* mean, double* scatter) noexcept nogil
