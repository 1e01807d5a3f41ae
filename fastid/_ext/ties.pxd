from libc.stdint cimport int64_t

from .neighborhoods cimport Neighborhoods


cdef inline double tied_above(double furthest) noexcept nogil:
    """Squared distances above this count as ties with `furthest`, for the warning only."""
    return furthest * (1 - 2.0 ** -14)


cdef bint is_flat(
    const Neighborhoods* source, int64_t row, double mean_log, double furthest) noexcept nogil
