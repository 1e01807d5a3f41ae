"""Tells neighbours that are equally far, even after the data were rescaled and rounded."""

from libc.math cimport sqrt

from .reducer cimport COUNTER_SPACING
from .rows cimport Rows, largest_magnitude

# Logs of distance ratios under the first are always put down to rounding, and those over
# the second never. Three neighbours of continuous data almost never lie so close.
SURELY_FLAT = 2.0 ** -20
cdef double SURELY_NOT_FLAT = 2.0 ** -10


cdef int64_t count_ties(const double* squared, int64_t n) noexcept nogil:
    """Among the nearest of n sorted distances, the row's own first: those as far as the last."""
    cdef int64_t i, n_tied = 0, last = min(n - 1, <int64_t>TIES_CHECKED)
    for i in range(1, last):
        n_tied += squared[i] > tied_above(squared[last])
    return n_tied


cdef double share_tied(
    const Job* job, const int64_t* counters, int64_t n_queries, int64_t n
) noexcept nogil:
    """From each thread's total of count_ties."""
    cdef int64_t thread, n_tied = 0
    for thread in range(job.n_threads):
        n_tied += counters[thread * COUNTER_SPACING]
    return n_tied / (n_queries * max(min(n - 1, <int64_t>TIES_CHECKED) - 1.0, 1.0))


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
