"""Principal variances of small sets, and how many hold a share of the total."""

from libc.math cimport sqrt
from libc.stdlib cimport abs
from libc.string cimport memcpy, memset

from .eigen cimport load_matrix, start_eigen
from .job cimport allocate, allocate_zeros
from .kernels cimport TILE, Square, padded, prefetch, simd
from .rows cimport read_row, row_address

# A share that is reached but for rounding counts as reached, so that 1.0 gives the rank.
cdef double ROUNDING = 2.0 ** -44


cdef void start_components(
    Job* job, Components* components, const Points* points, int64_t n, Treatment treatment,
    bint with_vectors
) noexcept nogil:
    cdef int64_t n_columns = points.rows.n_columns, order = min(n, n_columns)
    cdef int64_t size = 8 * max(n * padded(n_columns), n_columns * padded(order))
    components.points, components.treatment, components.n = points, treatment, n
    components.unit, components.width = min(1.0, 2.0 ** 480 / points.largest), padded(n_columns)
    components.lane_step = size // 8 * (with_vectors and n_columns <= n)
    components.store = <double*>allocate_zeros(
        job, size + 8 * components.lane_step * (simd.n_doubles - 1))
    components.spare = <double*>allocate_zeros(job, size)
    components.sums = <double*>allocate(job, 24 * n_columns)
    components.matrix = <double*>allocate(job, 8 * padded(order) * padded(order))
    start_eigen(job, &components.eigen, order, with_vectors)


cdef void read_rows(Components* components, const int32_t* which) noexcept nogil:
    """If they will be centred, the first is taken off at once, so that no offset costs digits."""
    cdef int64_t i, column, n_columns = components.points.rows.n_columns
    cdef double* origin = components.sums + n_columns
    cdef const double* row = read_row(&components.points.rows, which[0], origin)
    cdef double* out = components.values
    cdef double unit = components.unit
    for column in range(n_columns):
        origin[column] = row[column] * components.treatment.centred
    for i in range(components.n):
        prefetch(row_address(&components.points.rows, which[min(i + 4, components.n - 1)]))
        row = read_row(&components.points.rows, which[i], origin + n_columns)
        for column in range(n_columns):
            out[column] = (row[column] - origin[column]) * unit
        out += components.width


cdef void centre_columns(Components* components) noexcept nogil:
    cdef int64_t i, column, n = components.n, n_columns = components.points.rows.n_columns
    cdef double* means = components.sums
    cdef double* row
    memset(means, 0, 8 * n_columns)
    for i in range(n):
        row = components.values + i * components.width
        for column in range(n_columns):
            means[column] += row[column]
    for column in range(n_columns):
        means[column] /= n
    for i in range(n):
        row = components.values + i * components.width
        for column in range(n_columns):
            row[column] -= means[column]


cdef void standardize_columns(Components* components) noexcept nogil:
    """A constant column stays zero."""
    cdef int64_t i, column, n = components.n, n_columns = components.points.rows.n_columns
    cdef double* factors = components.sums
    memset(factors, 0, 8 * n_columns)
    for i in range(n):
        for column in range(n_columns):
            factors[column] += components.values[i * components.width + column] ** 2
    for column in range(n_columns):
        factors[column] = sqrt(n / factors[column]) if factors[column] else 0
    for i in range(n):
        for column in range(n_columns):
            components.values[i * components.width + column] *= factors[column]


cdef void shuffle_columns(Components* components) noexcept nogil:
    cdef int64_t i, column, width = components.width, n_columns = components.points.rows.n_columns
    cdef int32_t source
    for i in range(components.n):
        for column in range(n_columns):
            source = components.treatment.shuffle[i * n_columns + column]
            components.spare[i * width + column] = (
                components.values[(abs(source) - 1) * width + column] * (1 - 2 * (source < 0)))
    memcpy(components.values, components.spare, 8 * components.n * width)


cdef void treat_rows(Components* components, const int32_t* which) noexcept nogil:
    read_rows(components, which)
    if components.treatment.centred:
        centre_columns(components)
    if components.treatment.standardized:
        standardize_columns(components)
    if components.treatment.shuffle != NULL:
        shuffle_columns(components)
        if components.treatment.centred:
            centre_columns(components)


cdef double load_set(Components* components, int64_t lane, const int32_t* which) noexcept nogil:
    """Hands a set to a lane of the solver. Returns its sum of squares, times `unit` squared."""
    cdef int64_t i, column, n = components.n, n_columns = components.points.rows.n_columns
    cdef int64_t order = components.eigen.order, stride = padded(order)
    components.values = components.store + lane * components.lane_step
    treat_rows(components, which)
    cdef double* operand = components.values if n_columns <= n else components.spare
    for i in range(n if n_columns > n else 0):
        for column in range(n_columns):
            operand[column * stride + i] = components.values[i * components.width + column]
    cdef Square square = Square(
        operand, TILE, stride, NULL, order, max(n, n_columns), False, components.matrix, stride)
    simd.fill_square(&square)
    return load_matrix(&components.eigen, lane, components.matrix, stride)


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
