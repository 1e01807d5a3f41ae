"""Tells neighbours that are equally far, even after the data were rescaled and rounded."""

from libc.math cimport sqrt

from .rows cimport Rows, largest_magnitude

# Logs of distance ratios under the first are always put down to rounding, and those over
# the second never. Three neighbours of continuous data almost never lie so close.
cdef double SURELY_FLAT = 2.0 ** -20
cdef double SURELY_NOT_FLAT = 2.0 ** -10


cdef double rounding_step(const Rows* rows, int64_t row) noexcept nogil:
    cdef bint single = rows.kind == b"f" and rows.item_size < 8
    return largest_magnitude(rows, row) * (2.0 ** -23 if single else 2.0 ** -52)


cdef bint is_flat(
    const Neighborhoods* source, int64_t row, double mean_log, double furthest
) noexcept nogil:
    """Whether a row's mean log(T_k / T_j) is only rounding, so that its inverse is nonsense.

    `furthest` is T_k squared.
    """
    if mean_log > SURELY_NOT_FLAT:
        return False
    return mean_log <= SURELY_FLAT or (
        source.points != NULL
        and mean_log * sqrt(furthest) <= 2 * rounding_step(&source.points.rows, row))
