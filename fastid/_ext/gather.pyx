"""The products or distances among the rows of a small set, such as a neighbourhood."""

from libc.float cimport DBL_MAX, DBL_MIN
from libc.string cimport memset

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail
from .kernels cimport PIECE, TILE, ceil_div, padded, simd
from .matrix cimport measure_from, start_gauge
from .rows cimport Rows, read_panel, read_row

# A squared distance below this share of a squared norm has lost too many digits to be kept.
cdef double CANCELLED = 2.0 ** -20


cdef void start_gathered(
    Job* job, Gathered* gathered, const Points* points, int64_t n
) noexcept nogil:
    cdef int64_t stride = padded(n), n_columns = points.rows.n_columns
    start_gauge(job, &gathered.gauge, points)
    gathered.n, gathered.stride = n, stride
    gathered.matrix = <double*>allocate_zeros(job, 8 * n * stride)
    gathered.norms = <double*>allocate_zeros(job, 8 * stride)
    gathered.panels = <double*>allocate(job, 8 * stride * min(n_columns, <int64_t>PIECE))


cdef void multiply_lower(Gathered* gathered, int64_t origin, const int32_t* which) noexcept nogil:
    """Fills the tiles on and below the diagonal, and the norms."""
    cdef double squares[TILE]
    cdef int64_t i, piece, count, high, low, size, n = gathered.n, stride = gathered.stride
    cdef const Rows* rows = &gathered.gauge.points.rows
    cdef const double* centre = read_row(rows, origin, gathered.gauge.row)
    cdef double* panels = gathered.panels
    memset(squares, 0, sizeof(squares))
    for i in range(n):
        memset(gathered.matrix + i * stride, 0, 8 * TILE * (i // TILE + 1))
    for piece in range(ceil_div(rows.n_columns, PIECE)):
        count = min(rows.n_columns - piece * PIECE, <int64_t>PIECE)
        for high in range(ceil_div(n, TILE)):
            size = min(n - high * TILE, <int64_t>TILE)
            read_panel(rows, which + high * TILE, size, piece * PIECE, count,
                       centre, 1, panels + high * count * TILE, squares)
            for low in range(high + 1):
                simd.product(panels + high * count * TILE, 1, TILE, size,
                             panels + low * count * TILE, TILE, count,
                             gathered.matrix + (high * stride + low) * TILE, stride)
    for i in range(n):
        gathered.norms[i] = gathered.matrix[i * stride + i]


cdef void distances_to_products(Gathered* gathered) noexcept nogil:
    """By the law of cosines, from the distances in the matrix and those from the origin."""
    cdef int64_t i, j
    cdef double* row
    for i in range(gathered.n):
        row = gathered.matrix + i * gathered.stride
        row[i] = 0
        for j in range(gathered.n):
            row[j] = (gathered.norms[i] + gathered.norms[j] - row[j]) / 2


cdef void gather_products(Gathered* gathered, int64_t origin, const int32_t* which) noexcept nogil:
    """Of the vectors from the row `origin` to the rows `which`."""
    cdef int64_t i, j, n = gathered.n, stride = gathered.stride
    if gathered.gauge.points.are_distances:
        measure_from(&gathered.gauge, origin, which, n, gathered.norms)
        for i in range(n):
            measure_from(&gathered.gauge, which[i], which, n, gathered.matrix + i * stride)
        distances_to_products(gathered)
        return
    multiply_lower(gathered, origin, which)
    for i in range(n):
        for j in range((i // TILE + 1) * TILE, n):
            gathered.matrix[i * stride + j] = gathered.matrix[j * stride + i]


cdef void products_within(
    Gathered* gathered, const Gathered* outer, int64_t origin, const int32_t* which
) noexcept nogil:
    """As gather_products, for places in a set whose distances have been gathered."""
    cdef int64_t i, j
    for i in range(gathered.n):
        gathered.norms[i] = (
            0 if which[i] == origin else outer.matrix[origin * outer.stride + which[i]])
        for j in range(gathered.n):
            gathered.matrix[i * gathered.stride + j] = (
                outer.matrix[which[i] * outer.stride + which[j]])
    distances_to_products(gathered)


cdef bint products_to_distances(Gathered* gathered) noexcept nogil:
    """From the lower triangle. False if some have cancelled."""
    cdef int64_t i, j, stride = gathered.stride
    cdef const double* norms = gathered.norms
    cdef double* matrix = gathered.matrix
    cdef double squared
    cdef bint cancelled = False
    for i in range(gathered.n):
        for j in range(i):
            squared = norms[i] + norms[j] - 2 * matrix[i * stride + j]
            cancelled |= squared <= CANCELLED * norms[i] + DBL_MIN
            matrix[i * stride + j] = matrix[j * stride + i] = squared
    return not cancelled


cdef void gather_distances(Gathered* gathered, const int32_t* which) noexcept nogil:
    """Squared, and right to ten digits. A row's distance from itself is the largest double."""
    cdef int64_t i, j, n = gathered.n
    cdef double* row
    cdef bint done = False
    if not gathered.gauge.points.are_distances:
        multiply_lower(gathered, which[0], which)
        done = products_to_distances(gathered)
    for i in range(n):
        row = gathered.matrix + i * gathered.stride
        if not done:
            measure_from(&gathered.gauge, which[i], which, n, row)
        row[i] = DBL_MAX
        for j in range(0 if done else n):
            if row[j] < DBL_MIN:
                fail(gathered.gauge.job, RANGE_TOO_WIDE)
