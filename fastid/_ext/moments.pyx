"""The mean and scatter matrix of many rows, in float64 and in one pass.

Rows are first centred on a median, which is near enough to the mean for nothing to cancel.
"""

from libc.stdint cimport uintptr_t
from libc.string cimport memcpy, memset

from .frame cimport find_origin
from .job cimport allocate, allocate_zeros, release_since, run, size_job, stopped
from .kernels cimport PIECE, TILE, ceil_div, lower_pair, prefetch, simd
from .rows cimport is_plain, read_columns, row_address


cdef enum:
    CHUNK = 96  # rows multiplied at a time
    LEAST_PART = 16 * CHUNK
    MOST_TASKS = 256  # unless the bands alone give more


cdef struct Moments:
    # A task takes one part of the rows and one pair of bands of PIECE columns.
    Job* job
    const Selection* selections  # side by side
    int64_t n_selections
    int64_t n_which
    int64_t n_columns
    double* origin
    double unit
    int64_t n_parts
    int64_t width  # of a band, padded
    double* chunks  # two a thread
    double* blocks  # for each task, `width` rows of products and one of sums


cdef void add_products(
    const double* left, int64_t n_left, const double* right, int64_t n_right, int64_t stride,
    int64_t depth, double* out, int64_t out_stride
) noexcept nogil:
    """out += left' right, for [depth][stride] operands padded to whole tiles.

    If they are one, only the lower triangle is sure to be made.
    """
    cdef int64_t tile, skipped
    for tile in range(ceil_div(n_right, TILE)):
        skipped = tile * TILE if left == right else 0
        simd.product(left + skipped, 1, stride, n_left - skipped, right + tile * TILE, stride,
                     min(n_right - tile * TILE, <int64_t>TILE), depth,
                     out + skipped * out_stride + tile * TILE, out_stride)


cdef inline int64_t band_size(const Moments* moments, int64_t band) noexcept nogil:
    return min(moments.n_columns - band * PIECE, <int64_t>PIECE)


cdef void read_centred(
    const Moments* moments, const Rows* rows, const int32_t* which, int64_t n_which, int64_t first,
    int64_t count, const double* origin, double* out
) noexcept nogil:
    cdef int64_t i, line, column
    cdef const char* ahead
    cdef const double* values
    cdef const float* singles
    cdef double unit = moments.unit
    cdef bint are_singles = is_plain(rows) and rows.item_size == 4
    for i in range(n_which):
        ahead = row_address(rows, which[min(i + 8, n_which - 1)]) + first * rows.column_stride
        for line in range(ceil_div(count * rows.item_size, 64)):
            prefetch(ahead + 64 * line)
        singles = <const float*>row_address(rows, which[i]) + first
        if are_singles and not <uintptr_t>singles & 3:
            for column in range(count):
                out[column] = (singles[column] - origin[column]) * unit
        else:
            values = read_columns(rows, which[i], first, count, out)
            for column in range(count):
                out[column] = (values[column] - origin[column]) * unit
        out += moments.width + 8


cdef void read_chunk(
    const Moments* moments, int64_t first, int64_t n_rows, int64_t band, double* chunk
) noexcept nogil:
    cdef int64_t i, low, high, start = 0
    cdef const Selection* selection
    for i in range(moments.n_selections):
        selection = moments.selections + i
        low = max(start, band * PIECE)
        high = min(start + selection.rows.n_columns, (band + 1) * PIECE)
        if low < high:
            read_centred(moments, selection.rows, selection.which + first, n_rows, low - start,
                         high - low, moments.origin + low, chunk + low - band * PIECE)
        start += selection.rows.n_columns


cdef inline int64_t block_size(const Moments* moments) noexcept nogil:
    return (moments.width + 1) * moments.width


cdef void multiply_bands(void* context, int64_t task, int thread) noexcept nogil:
    cdef Moments* moments = <Moments*>context
    cdef int64_t high, low, part = task % moments.n_parts
    cdef int64_t i, column, n_rows, width = moments.width, stride = width + 8
    high, low = lower_pair(task // moments.n_parts)
    cdef double* left = moments.chunks + 2 * thread * CHUNK * stride
    cdef double* right = left if low == high else left + CHUNK * stride
    cdef double* block = moments.blocks + task * block_size(moments)
    cdef double* sums = block + width * width
    cdef int64_t first = part * moments.n_which // moments.n_parts
    cdef int64_t end = (part + 1) * moments.n_which // moments.n_parts
    memset(block, 0, 8 * block_size(moments))
    while first < end and not stopped(moments.job, thread):
        n_rows = min(end - first, <int64_t>CHUNK)
        read_chunk(moments, first, n_rows, high, left)
        if low == high:
            for i in range(n_rows):
                for column in range(band_size(moments, high)):
                    sums[column] += left[i * stride + column]
        else:
            read_chunk(moments, first, n_rows, low, right)
        add_products(left, band_size(moments, high), right, band_size(moments, low), stride,
                     n_rows, block, width)
        first += n_rows


cdef double total(
    const Moments* moments, int64_t high, int64_t low, int64_t entry
) noexcept nogil:
    """Adds up the parts in a fixed order."""
    cdef int64_t part, first = (high * (high + 1) // 2 + low) * moments.n_parts
    cdef double value = 0
    for part in range(moments.n_parts):
        value += moments.blocks[(first + part) * block_size(moments) + entry]
    return value


cdef void find_moments(
    Job* job, const Selection* selections, int64_t n_selections, int64_t n_which, double unit,
    double* mean, double* scatter
) noexcept nogil:
    """Fills the mean, and the sums of products of the rows less it, at the rows' scale x `unit`.

    A row is one from each selection, side by side.
    """
    cdef void* mark = job.blocks
    cdef int64_t i, j, n = 0
    for i in range(n_selections):
        n += selections[i].rows.n_columns
    size_job(job, n_which // 10, n, n // 2)
    cdef int64_t n_bands = ceil_div(n, PIECE), n_pairs = n_bands * (n_bands + 1) // 2
    cdef int64_t width = ceil_div(min(n, <int64_t>PIECE), TILE) * TILE
    cdef int64_t n_parts = min(
        ceil_div(n_which, LEAST_PART), ceil_div(MOST_TASKS * TILE, n_pairs * width))
    cdef Moments moments = Moments(
        job, selections, n_selections, n_which, n, <double*>allocate(job, 8 * n), unit, n_parts,
        width, <double*>allocate_zeros(job, 16 * job.n_threads * CHUNK * (width + 8)), NULL)
    cdef const double* origin
    j = 0
    for i in range(n_selections):
        origin = find_origin(job, selections[i].rows, selections[i].which, n_which)
        if not job.status:
            memcpy(moments.origin + j, origin, 8 * selections[i].rows.n_columns)
        j += selections[i].rows.n_columns
    moments.blocks = <double*>allocate(job, 8 * n_pairs * n_parts * block_size(&moments))
    run(job, multiply_bands, &moments, n_pairs * n_parts, n_which * n * (2 + n / 16.0))
    for i in range(0 if job.status else n):
        mean[i] = total(&moments, i // PIECE, i // PIECE, width * width + i % PIECE) / n_which
        for j in range(i + 1):
            scatter[i * n + j] = scatter[j * n + i] = total(
                &moments, i // PIECE, j // PIECE, i % PIECE * width + j % PIECE
            ) - n_which * mean[i] * mean[j]
    for i in range(0 if job.status else n):
        mean[i] += moments.origin[i] * unit
    release_since(job, mark)
