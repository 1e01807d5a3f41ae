"""The products or distances among the rows of a small set, such as a neighbourhood."""

from libc.float cimport DBL_MAX, DBL_MIN
from libc.string cimport memset

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail
from .kernels cimport PIECE, TILE, Square, ceil_div, padded, simd
from .matrix cimport measure_from, start_gauge
from .rows cimport Rows, read_panel, read_row


cdef void start_gathered(
    Job* job, Gathered* gathered, const Points* points, int64_t n
) noexcept nogil:
    cdef int64_t stride = padded(n)
    cdef int64_t n_columns = 0 if points.are_distances else points.rows.n_columns
    start_gauge(job, &gathered.gauge, points)
    gathered.n, gathered.stride = n, stride
    gathered.matrix = <double*>allocate_zeros(job, 8 * stride * stride)
    gathered.norms = <double*>allocate_zeros(job, 8 * stride)
    gathered.panels = <double*>allocate(job, 8 * stride * n_columns)


cdef bint multiply(
    Gathered* gathered, int64_t origin, const int32_t* which, bint as_distances
) noexcept nogil:
    """Fills the matrix and the norms. False if distances have cancelled."""
    cdef const Rows* rows = &gathered.gauge.points.rows
    cdef const double* centre = read_row(rows, origin, gathered.gauge.row)
    cdef int64_t tile, piece, n = gathered.n, n_columns = rows.n_columns
    cdef Square square = Square(gathered.panels, TILE * n_columns, TILE, gathered.norms, n,
                                n_columns, as_distances, gathered.matrix, gathered.stride)
    memset(gathered.norms, 0, 8 * gathered.stride)
    for tile in range(ceil_div(n, TILE)):
        for piece in range(ceil_div(n_columns, PIECE)):
            read_panel(rows, which + tile * TILE, min(n - tile * TILE, <int64_t>TILE),
                       piece * PIECE, min(n_columns - piece * PIECE, <int64_t>PIECE), centre, 1,
                       gathered.panels + (tile * n_columns + piece * PIECE) * TILE,
                       gathered.norms + tile * TILE)
    return simd.fill_square(&square)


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
    cdef int64_t i, n = gathered.n
    if not gathered.gauge.points.are_distances:
        multiply(gathered, origin, which, False)
        return
    measure_from(&gathered.gauge, origin, which, n, gathered.norms)
    for i in range(n):
        measure_from(&gathered.gauge, which[i], which, n, gathered.matrix + i * gathered.stride)
    distances_to_products(gathered)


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


cdef void gather_distances(Gathered* gathered, const int32_t* which) noexcept nogil:
    """Squared, and right to ten digits. A row's distance from itself is the largest double."""
    cdef int64_t i, j, n = gathered.n
    cdef double* row
    if not gathered.gauge.points.are_distances and multiply(gathered, which[0], which, True):
        return
    for i in range(n):
        row = gathered.matrix + i * gathered.stride
        measure_from(&gathered.gauge, which[i], which, n, row)
        row[i] = DBL_MAX
        for j in range(n):
            if row[j] < DBL_MIN:
                fail(gathered.gauge.job, RANGE_TOO_WIDE)
