"""Rough principal axes of a sample of rows, by subspace iteration.

Any orthonormal axes keep the search exact; better ones only make it faster.
"""

from libc.math cimport sqrt
from libc.string cimport memset

from .job cimport allocate, allocate_zeros, release, run
from .kernels cimport PIECE, TILE, ceil_div, scramble, simd
from .rows cimport read_row
from .sorting cimport sort_few


cdef enum:
    ITERATIONS = 3
    MOST_SAMPLES = 512
    ROWS_PER_TASK = 24


cdef struct Product:
    const double* a
    int64_t a_row
    int64_t a_step
    int64_t n_rows
    const double* b
    int64_t depth
    double* c
    int64_t width  # of b and c, a multiple of 32


cdef void multiply_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Product* p = <Product*>context
    cdef int64_t block, piece, first = task * ROWS_PER_TASK
    cdef int64_t n_rows = min(p.n_rows - first, <int64_t>ROWS_PER_TASK)
    memset(p.c + first * p.width, 0, 8 * n_rows * p.width)
    for piece in range(ceil_div(p.depth, PIECE)):
        for block in range(p.width // TILE):
            simd.product(
                p.a + first * p.a_row + piece * PIECE * p.a_step, p.a_row, p.a_step, n_rows,
                p.b + piece * PIECE * p.width + block * TILE, p.width, TILE,
                min(p.depth - piece * PIECE, <int64_t>PIECE),
                p.c + first * p.width + block * TILE, p.width)


cdef void multiply(Job* job, Product product) noexcept nogil:
    run(job, multiply_rows, &product, ceil_div(product.n_rows, ROWS_PER_TASK),
        product.n_rows * product.depth * product.width / 6.0)


cdef double sum_of_products(const double* a, const double* b, int64_t n) noexcept nogil:
    cdef double sums[8]
    cdef int64_t block, i
    memset(sums, 0, sizeof(sums))
    for block in range(n // 8):
        for i in range(8):
            sums[i] += a[8 * block + i] * b[8 * block + i]
    for i in range(n // 8 * 8, n):
        sums[0] += a[i] * b[i]
    return sums[0] + sums[1] + sums[2] + sums[3] + sums[4] + sums[5] + sums[6] + sums[7]


cdef int64_t orthonormalise(
    double* vectors, int64_t count, int64_t length, double least_share
) noexcept nogil:
    """Gram-Schmidt. Drops vectors left with under `least_share` of the longest's length."""
    cdef int64_t i, j, column, kept = 0
    cdef double overlap, norm, longest = 0
    cdef double* vector
    cdef double* unit
    for i in range(count):
        vector = vectors + i * length
        for j in range(kept):
            unit = vectors + j * length
            overlap = sum_of_products(unit, vector, length)
            for column in range(length):
                vector[column] -= overlap * unit[column]
        norm = sqrt(sum_of_products(vector, vector, length))
        longest = max(longest, norm)
        if norm > least_share * longest and norm > 1e-140:
            for column in range(length):
                vectors[kept * length + column] = vector[column] * (1 / norm)
            kept += 1
    return kept


cdef void transpose(
    const double* source, int64_t source_row, int64_t n_rows, int64_t n_columns, double* out,
    int64_t out_row
) noexcept nogil:
    cdef int64_t row, column
    for row in range(n_rows):
        for column in range(n_columns):
            out[column * out_row + row] = source[row * source_row + column]


cdef void draw_sample(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_samples,
    double* sample
) noexcept nogil:
    """Centred rows of about unit length. Outliers are pulled in, or they would own the axes."""
    cdef int64_t i, column, n_columns = rows.n_columns, spacing = n_which // n_samples
    cdef double norms[MOST_SAMPLES]
    cdef double ranked[MOST_SAMPLES]
    cdef double factor, scale = frame.scale, edge = frame.edge
    cdef double* mean = sample + n_samples * n_columns
    cdef double* row
    cdef const double* values
    for i in range(n_samples):
        row = sample + i * n_columns
        values = read_row(rows, which[i * n_which // n_samples + scramble(i) % spacing], row)
        for column in range(n_columns):
            row[column] = max(-edge, min((values[column] - frame.origin[column]) * scale, edge))
        norms[i] = ranked[i] = sqrt(sum_of_products(row, row, n_columns))
    cdef int64_t n_ranked = min(n_samples, 33)
    for i in range(n_ranked):
        ranked[i] = norms[i * n_samples // n_ranked]
    sort_few(ranked, NULL, n_ranked)
    cdef double reach = 8 * ranked[n_ranked // 2] + 1e-140
    memset(mean, 0, 8 * n_columns)
    for i in range(n_samples):
        factor = 1 / max(norms[i], reach)
        row = sample + i * n_columns
        for column in range(n_columns):
            row[column] *= factor
            mean[column] += row[column]
    factor = 1.0 / n_samples
    for i in range(n_samples):
        for column in range(n_columns):
            sample[i * n_columns + column] -= mean[column] * factor


cdef Axes principal_axes(
    Job* job, const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    int64_t wanted
) noexcept nogil:
    """At most `wanted` axes: fewer if the sample has lower rank, unless all are wanted."""
    cdef int64_t i, step, n_columns = rows.n_columns, width = ceil_div(wanted, TILE) * TILE
    cdef int64_t n_samples = min(n_which, max(3 * wanted, n_which // 16), <int64_t>MOST_SAMPLES)
    cdef Axes axes = Axes(<double*>allocate(job, 8 * 2 * wanted * n_columns), wanted, 0)
    cdef double* sample = <double*>allocate(job, 8 * (n_samples + 1) * n_columns)
    cdef double* basis = <double*>allocate_zeros(job, 8 * n_columns * width)
    cdef double* scores = <double*>allocate(job, 8 * n_samples * width)
    if job.status:
        return axes
    draw_sample(frame, rows, which, n_which, n_samples, sample)
    for i in range(n_samples * width):
        scores[i] = <int64_t>scramble(i) / 9.3e18
    for step in range(ITERATIONS):
        if step:
            transpose(axes.directions, n_columns, axes.count, n_columns, basis, width)
            multiply(job, Product(sample, n_columns, 1, n_samples, basis, n_columns, scores, width))
        multiply(job, Product(sample, 1, n_columns, n_columns, scores, n_samples, basis, width))
        transpose(basis, width, n_columns, axes.count, axes.directions, n_columns)
        axes.count = orthonormalise(axes.directions, axes.count, n_columns, 1e-13)
        memset(basis, 0, 8 * n_columns * width)
    if axes.count < wanted == n_columns:
        memset(axes.directions + axes.count * n_columns, 0, 8 * n_columns * n_columns)
        for i in range(n_columns):
            axes.directions[(axes.count + i) * n_columns + i] = 1
        axes.count = orthonormalise(axes.directions, axes.count + n_columns, n_columns, 0.05)
    # One pass leaves errors of 1e-16 / least_share; a second removes them.
    axes.count = orthonormalise(axes.directions, axes.count, n_columns, 0.5)
    axes.count = min(axes.count, wanted)
    axes.share = (sum_of_products(scores, scores, n_samples * width)
                  / (sum_of_products(sample, sample, n_samples * n_columns) + 1e-280))
    release(job, sample)
    release(job, basis)
    release(job, scores)
    return axes
