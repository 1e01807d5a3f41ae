from libc.stdint cimport int32_t, int64_t, uint8_t

from .job cimport Job
from .rows cimport Rows


cdef enum:
    INVALID = -1


cdef struct Points:
    Rows rows
    int32_t* twins  # for each row, the first row equal to it (often itself), or INVALID
    int64_t n_distinct
    int64_t n_invalid
    double largest  # above the magnitude of every scaled value


cdef void find_points(
    Job* job, Points* points, const Rows* rows, const uint8_t* masked) noexcept nogil
cdef int32_t* list_distinct(Job* job, const Points* points) noexcept nogil
