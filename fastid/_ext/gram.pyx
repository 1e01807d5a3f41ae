"""The dot products of a few hundred centred rows, with each pair computed once."""

from .job cimport allocate, allocate_zeros, run
from .kernels cimport PIECE, TILE, ceil_div, lower_pair, simd
from .rows cimport read_panel


cdef enum:
    SLAB_BYTES = 1 << 20


cdef struct Slab:
    # Some of the columns of all the rows.
    Gram gram
    const Rows* rows
    const int32_t* which
    const double* origin
    double* panels  # [tile][column][32]
    int64_t first_column
    int64_t width


cdef void read_tile(void* context, int64_t tile, int thread) noexcept nogil:
    cdef Slab* slab = <Slab*>context
    cdef int64_t piece
    for piece in range(ceil_div(slab.width, PIECE)):
        read_panel(slab.rows, slab.which + tile * TILE,
                   min(slab.gram.n_rows - tile * TILE, <int64_t>TILE),
                   slab.first_column + piece * PIECE,
                   min(slab.width - piece * PIECE, <int64_t>PIECE), slab.origin, 1,
                   slab.panels + (tile * slab.width + piece * PIECE) * TILE,
                   slab.gram.norms + tile * TILE)


cdef void multiply_tiles(void* context, int64_t pair, int thread) noexcept nogil:
    cdef Slab* slab = <Slab*>context
    cdef int64_t piece, high, low, panel_size = slab.width * TILE
    high, low = lower_pair(pair)
    for piece in range(ceil_div(slab.width, PIECE)):
        simd.product(slab.panels + high * panel_size + piece * PIECE * TILE, 1, TILE,
                     min(ceil_div(slab.gram.n_rows, 2) * 2 - high * TILE, <int64_t>TILE),
                     slab.panels + low * panel_size + piece * PIECE * TILE, TILE, TILE,
                     min(slab.width - piece * PIECE, <int64_t>PIECE),
                     slab.gram.products + (high * slab.gram.stride + low) * TILE, slab.gram.stride)


cdef Gram make_gram(
    Job* job, const Rows* rows, const int32_t* which, int64_t n_which, const double* origin
) noexcept nogil:
    cdef int64_t n_tiles = ceil_div(n_which, TILE), n_pairs = n_tiles * (n_tiles + 1) // 2
    cdef int64_t widest = min(
        rows.n_columns, ceil_div(SLAB_BYTES, 8 * TILE * n_tiles * PIECE) * PIECE)
    cdef int64_t stride = n_tiles * TILE + 8
    cdef Slab slab = Slab(
        Gram(<double*>allocate_zeros(job, 8 * n_tiles * TILE * stride),
             <double*>allocate_zeros(job, 8 * stride), n_which, stride),
        rows, which, origin, <double*>allocate(job, 8 * n_tiles * TILE * widest), 0, 0)
    while slab.first_column < rows.n_columns:
        slab.width = min(rows.n_columns - slab.first_column, widest)
        run(job, read_tile, &slab, n_tiles, 4.0 * n_tiles * TILE * slab.width)
        run(job, multiply_tiles, &slab, n_pairs, 150.0 * n_pairs * slab.width)
        slab.first_column += slab.width
    return slab.gram


cdef void gram_distances(const Gram* gram, int64_t row, double* squared) noexcept nogil:
    cdef int64_t other
    for other in range(gram.n_rows):
        squared[other] = gram.norms[row] + gram.norms[other] - 2 * gram.products[
            max(row, other) * gram.stride + min(row, other)]
