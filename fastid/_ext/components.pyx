"""Principal variances of a neighbourhood, and how many hold a share of the total."""

from libc.math cimport fabs
from libc.string cimport memset

from .job cimport allocate, allocate_zeros
from .kernels cimport TILE, ceil_div
from .moments cimport add_products
from .rows cimport read_row

# A share that is reached but for rounding counts as reached, so that 1.0 gives the rank.
cdef double ROUNDING = 2.0 ** -44


cdef void start_components(
    Job* job, Components* components, const Rows* rows, int64_t n, EigenSolver solve
) noexcept nogil:
    cdef int64_t n_columns = rows.n_columns, order = min(n, n_columns)
    cdef int64_t stride = ceil_div(order, TILE) * TILE + 8
    components[0] = Components(
        rows, solve, n, <int>order, <int>stride,
        <double*>allocate_zeros(job, 8 * max(n, n_columns) * stride),
        <double*>allocate(job, 8 * n_columns), <double*>allocate(job, 16 * n_columns),
        <double*>allocate(job, 8 * order * stride), <double*>allocate(job, 8 * order),
        <double*>allocate(job, 24 * order))


cdef void centre_rows(Components* components, const int32_t* which) noexcept nogil:
    """Lays the rows, less their mean, along the longer axis of `centred`."""
    cdef int64_t i, column, n = components.n, n_columns = components.rows.n_columns
    cdef int64_t row_step = components.stride if n_columns <= n else 1
    cdef int64_t column_step = 1 if n_columns <= n else components.stride
    cdef const double* origin = read_row(components.rows, which[0], components.scratch)
    cdef const double* values = origin
    cdef double* mean = components.mean
    cdef double largest = 0
    memset(mean, 0, 8 * n_columns)
    for i in range(n):
        values = read_row(components.rows, which[i], components.scratch + n_columns)
        for column in range(n_columns):
            mean[column] += values[column] - origin[column]
    for column in range(n_columns):
        mean[column] /= n
        largest = max(largest, fabs(values[column] - origin[column]))
    cdef double unit = 1 / largest
    for i in range(n):
        values = read_row(components.rows, which[i], components.scratch + n_columns)
        for column in range(n_columns):
            components.centred[i * row_step + column * column_step] = (
                values[column] - origin[column] - mean[column]) * unit


cdef void find_variances(Components* components, const int32_t* which) noexcept nogil:
    """`which` lists distinct rows, from a centre to the furthest."""
    cdef int i, status, order = components.order, work_size = 3 * order
    cdef double* variances = components.variances
    centre_rows(components, which)
    memset(components.matrix, 0, 8 * <int64_t>order * components.stride)
    add_products(components.centred, order, components.centred, order, components.stride,
                 max(components.n, components.rows.n_columns), components.matrix,
                 components.stride)
    components.solve(b"N", b"U", &order, components.matrix, &components.stride, variances,
                     components.work, &work_size, &status)
    for i in range(order // 2):
        variances[i], variances[order - 1 - i] = variances[order - 1 - i], variances[i]


cdef double count_components(const double* variances, int64_t n, double share) noexcept nogil:
    """How many of the falling variances hold the share, with only the needed part of the last."""
    cdef int64_t i
    cdef double wanted = 0
    for i in range(n):
        wanted += variances[i]
    wanted *= share - ROUNDING * share
    for i in range(n):
        if variances[i] >= wanted:
            return i + wanted / variances[i]
        wanted -= variances[i]
    return n
