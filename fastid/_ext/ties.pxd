from libc.stdint cimport int64_t

from .job cimport Job
from .neighborhoods cimport Neighborhoods


cdef inline double tied_above(double furthest) noexcept nogil:
    """Squared distances above this count as ties with `furthest`, for the warning only."""
    return furthest * (1 - 2.0 ** -14)


cdef enum:
    TIES_CHECKED = 20  # ties matter at small k, where a step in distance is largest


cdef double SURELY_FLAT


cdef int64_t count_ties(const double* squared, int64_t n) noexcept nogil
cdef double share_tied(
    const Job* job, const int64_t* counters, int64_t n_queries, int64_t n) noexcept nogil
cdef bint is_flat(
    const Neighborhoods* source, int64_t row, double mean_log, double furthest) noexcept nogil
