from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

from .job cimport Job
from .rows cimport Rows


cdef enum:
    INVALID = -1


# Fills `out` with the distances from a row to the n rows `which`, or to all if that is NULL.
ctypedef void (*Metric)(
    Job* job, void* context, int64_t row, const int32_t* which, int64_t n,
    double* out) noexcept nogil


cdef struct Points:
    Rows rows
    bint are_distances  # there are no coordinates: see matrix.pyx
    Metric metric  # if not NULL, it gives the distances, which are otherwise in `rows`
    void* metric_context
    int32_t* twins  # for each row, the first row equal to it (often itself), or INVALID
    int64_t n_distinct
    int64_t n_invalid
    uint64_t digest  # tells one set of rows from another
    double largest  # above the magnitude of every scaled value


cdef void find_points(
    Job* job, Points* points, const Rows* rows, const uint8_t* masked) noexcept nogil
cdef int32_t* list_distinct(Job* job, const Points* points) noexcept nogil
cdef void keep_only(Job* job, Points* points, const int32_t* which, int64_t n) noexcept nogil
