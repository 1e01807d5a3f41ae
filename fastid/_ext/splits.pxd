from libc.stdint cimport int32_t, int64_t

from .frame cimport Frame
from .job cimport Job
from .rows cimport Rows


cdef enum:
    MOST_GUIDE_AXES = 12


cdef struct Split:
    float value
    int32_t axis


cdef inline int64_t middle_leaf(int64_t first, int64_t end) noexcept nogil:
    """Where the node over leaves [first, end) divides. No two nodes share one."""
    return (first + end) >> 1


cdef Split* split_rows(
    Job* job, const Frame* frame, const Rows* rows, int32_t* order, int64_t n_rows,
    int64_t n_guides) noexcept nogil
