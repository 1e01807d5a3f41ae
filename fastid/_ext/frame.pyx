"""A frame turns rows into float32 tiles: centred, scaled and perhaps rotated."""

from libc.math cimport fabs, frexp, ldexp, sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memset

from .job cimport allocate, release
from .kernels cimport PIECE, ceil_div, scramble, simd
from .rows cimport read_panel, read_row
from .sorting cimport sort_few


cdef enum:
    # Scaled norms, as powers of two. Between the furthest row and the edge is room for
    # queries; rows further beyond the typical one than this allows are clamped.
    EDGE_NORM = 58
    FURTHEST_NORM = 40
    LEAST_TYPICAL_NORM = -10
    N_SPREADS = 15
    FIRST_STAGE = 12  # of principal axes, which settle most pairs
    LONGEST_STAGE = 96

cdef double FLOAT_ROUNDING = 2.0 ** -24
cdef double DOUBLE_ROUNDING = 2.0 ** -53
# Covers underflow in float32, even if the process flushes subnormals to zero.
cdef double LEAST_DISTANCE = 2.0 ** -36


cdef void find_middle(
    const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_drawn, uint64_t seed,
    double* out, double* scratch
) noexcept nogil:
    """Column by column, the median of three medians of three..., of `n_drawn` rows."""
    cdef int64_t i, column, n_columns = rows.n_columns
    cdef const double* values
    cdef double a, b
    if n_drawn == 1:
        values = read_row(rows, which[scramble(seed) % n_which], out)
        for column in range(n_columns):
            out[column] = values[column]
        return
    for i in range(3):
        find_middle(rows, which, n_which, n_drawn // 3, 3 * seed + i,
                    scratch + i * n_columns if i < 2 else out, scratch + 2 * n_columns)
    for column in range(n_columns):
        a, b = scratch[column], scratch[n_columns + column]
        out[column] = max(min(a, b), min(max(a, b), out[column]))


cdef double spread_of(
    const Frame* frame, const Rows* rows, int64_t row, double* scratch
) noexcept nogil:
    cdef const double* values = read_row(rows, row, scratch)
    cdef double spread = 0
    cdef int64_t column
    for column in range(rows.n_columns):
        spread = max(spread, fabs(values[column] - frame.origin[column]))
    return spread


cdef double* find_origin(
    Job* job, const Rows* rows, const int32_t* which, int64_t n_which
) noexcept nogil:
    """A median, because one outlier would drag a mean away from everything else."""
    cdef double* origin = <double*>allocate(job, 8 * rows.n_columns)
    cdef double* scratch = <double*>allocate(job, 8 * 6 * rows.n_columns)
    if not job.status:
        find_middle(rows, which, n_which, 27 if n_which > 1000 else 3, 0, origin, scratch)
    release(job, scratch)
    return origin


cdef void place_frame(
    Job* job, Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    double largest
) noexcept nogil:
    """Sets the origin and scale. `largest` bounds the values; 0 has them looked through."""
    cdef double spreads[N_SPREADS]
    cdef double furthest = 2 * largest, root_columns = sqrt(rows.n_columns)
    cdef int64_t i, n_spreads = min(1 + n_which // TILE, <int64_t>N_SPREADS)
    cdef int exponent
    frame.origin = find_origin(job, rows, which, n_which)
    cdef double* scratch = <double*>allocate(job, 8 * rows.n_columns)
    if job.status:
        return
    for i in range(n_which if largest == 0 else 0):
        furthest = max(furthest, spread_of(frame, rows, which[i], scratch))
    for i in range(n_spreads):
        spreads[i] = spread_of(frame, rows, which[scramble(99 + i) % n_which], scratch)
    sort_few(spreads, NULL, n_spreads)
    if spreads[n_spreads // 2] > 0:
        furthest = min(furthest, ldexp(spreads[n_spreads // 2], FURTHEST_NORM - LEAST_TYPICAL_NORM))
    frexp(furthest * root_columns, &exponent)
    frame.scale = ldexp(1, min(FURTHEST_NORM - exponent, 1000))
    frame.edge = ldexp(1, EDGE_NORM) / root_columns
    release(job, scratch)


cdef void lay_out(Job* job, Frame* frame, int64_t n_columns) noexcept nogil:
    cdef int64_t end = 0, length, n_axes = frame.n_axes
    cdef bint rotated = frame.directions != NULL, has_tails = rotated and n_axes < n_columns
    cdef int64_t n_sketches = ceil_div(n_columns, PIECE) if has_tails or frame.sketched else 0
    cdef int64_t longest = PIECE // 2 if frame.sketched else LONGEST_STAGE
    frame.stage_ends = <int64_t*>allocate(job, 8 * (n_axes // longest + 4))
    if job.status:
        return
    frame.n_stages = 0
    while end < n_axes:
        length = ceil_div(n_axes - end, ceil_div(n_axes - end, longest))
        if rotated and end == 0 and n_axes >= 20:
            length = min(n_axes // 2, <int64_t>FIRST_STAGE)
        end += length
        frame.stage_ends[frame.n_stages] = end
        frame.n_stages += 1
    frame.tail_words = ceil_div(n_columns, 32) * 16 if has_tails else 0
    frame.halves = (n_axes + frame.tail_words) * TILE
    frame.scales = frame.halves + (frame.n_stages + has_tails) * TILE
    frame.tile_size = frame.scales + n_sketches * TILE
    frame.longest_tail = 0

    frame.coordinate_error = FLOAT_ROUNDING + 4 * (n_columns + 4) * DOUBLE_ROUNDING * (
        n_axes if rotated else 1)
    frame.sketch_error = sqrt(min(n_columns, <int64_t>PIECE)) / 2 / 32759 if n_sketches else 0
    frame.key_error = FLOAT_ROUNDING * (
        (0 if frame.sketched else min(n_axes, longest)) + frame.n_stages + n_sketches + 13)
    frame.stretch = 1 + 5 * frame.key_error + 1.01 * (frame.coordinate_error + frame.sketch_error)


cdef void set_axes(
    Job* job, Frame* frame, int64_t n_columns, double* directions, int64_t n_axes
) noexcept nogil:
    frame.directions, frame.n_axes, frame.sketched = directions, n_axes, False
    lay_out(job, frame, n_columns)


cdef void set_sketched(Job* job, Frame* frame, int64_t n_columns) noexcept nogil:
    frame.directions, frame.n_axes, frame.sketched = NULL, ceil_div(n_columns, 2), True
    lay_out(job, frame, n_columns)


cdef int64_t largest_tile(int64_t n_columns) noexcept nogil:
    """At least the tile_size of any frame."""
    return (2 * n_columns + 128) * TILE


cdef void read_clamped(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t first,
    int64_t count, double* panel
) noexcept nogil:
    cdef double squares[TILE]
    cdef double edge = frame.edge
    cdef int64_t i, lane
    memset(squares, 0, sizeof(squares))
    read_panel(rows, which, n_which, first, count, frame.origin, frame.scale, panel, squares)
    for lane in range(TILE):
        if squares[lane] >= edge * edge:
            for i in range(count):
                panel[i * TILE + lane] = max(-edge, min(panel[i * TILE + lane], edge))


cdef inline void repeat_first_lane(double* panel, int64_t n_axes, int64_t n_which) noexcept nogil:
    """Fills the spare lanes that a product of few rows has passed over."""
    cdef int64_t axis, lane
    cdef double first
    for axis in range(n_axes if n_which < TILE else 0):
        first = panel[axis * TILE]
        for lane in range(n_which, TILE):
            panel[axis * TILE + lane] = first


cdef void project(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_axes,
    double* panel
) noexcept nogil:
    """The first `n_axes` <= PIECE coordinates of up to 32 rows, before rounding."""
    cdef double columns[PIECE * TILE]
    cdef int64_t count, first = 0
    if frame.directions == NULL:
        read_clamped(frame, rows, which, n_which, 0, n_axes, panel)
        return
    memset(panel, 0, 8 * n_axes * TILE)
    while first < rows.n_columns:
        count = min(rows.n_columns - first, <int64_t>PIECE)
        read_clamped(frame, rows, which, n_which, first, count, columns)
        simd.product(frame.directions + first, rows.n_columns, 1, n_axes, columns, TILE, n_which,
                     count, panel, TILE)
        first += count
    repeat_first_lane(panel, n_axes, n_which)


cdef inline void store_halves(const double* squares, float* halves) noexcept nogil:
    cdef int64_t lane
    for lane in range(TILE):
        halves[lane] = <float>(squares[lane] / 2)


cdef void fill_tails(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    double* coordinates, float* tile
) noexcept nogil:
    """Sketches what is left of the rows once their `coordinates`, used up here, are taken off."""
    cdef double left[PIECE * TILE]
    cdef uint32_t words[PIECE * TILE >> 1]
    cdef double squares[TILE]
    cdef uint32_t* tails = <uint32_t*>(tile + frame.n_axes * TILE)
    cdef uint32_t* out
    cdef int64_t i, piece, lane, first, count
    memset(squares, 0, sizeof(squares))
    for i in range(frame.n_axes * TILE):
        coordinates[i] = -coordinates[i]
    for lane in range(TILE):
        memset(tails + (lane + 1) * frame.tail_words - 16, 0, 64)
    for piece in range(ceil_div(rows.n_columns, PIECE)):
        first = piece * PIECE
        count = min(rows.n_columns - first, <int64_t>PIECE)
        read_clamped(frame, rows, which, n_which, first, count, left)
        simd.product(frame.directions + first, 1, rows.n_columns, count, coordinates, TILE,
                     n_which, frame.n_axes, left, TILE)
        repeat_first_lane(left, count, n_which)
        simd.sketch(left, count, words, tile + frame.scales + piece * TILE, squares)
        for lane in range(TILE):
            out = tails + lane * frame.tail_words + first // 2
            for i in range(ceil_div(count, 2)):
                out[i] = words[i * TILE + lane]
    store_halves(squares, <float*>tail_halves(frame, tile))


cdef void fill_tile(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, float* tile
) noexcept nogil:
    cdef double panel[PIECE * TILE]
    cdef double squares[TILE]
    cdef int64_t stage, count, first = 0
    if frame.directions != NULL:
        project(frame, rows, which, n_which, frame.n_axes, panel)
    for stage in range(frame.n_stages):
        count = frame.stage_ends[stage] - first
        if frame.sketched:
            count = min(2 * count, rows.n_columns - 2 * first)
            read_clamped(frame, rows, which, n_which, 2 * first, count, panel)
            memset(squares, 0, sizeof(squares))
            simd.sketch(panel, count, <uint32_t*>(tile + first * TILE),
                        tile + frame.scales + stage * TILE, squares)
        elif frame.directions == NULL:
            read_clamped(frame, rows, which, n_which, first, count, panel)
            simd.round_tile(panel, count, tile + first * TILE, squares)
        else:
            simd.round_tile(panel + first * TILE, count, tile + first * TILE, squares)
        store_halves(squares, tile + frame.halves + stage * TILE)
        first = frame.stage_ends[stage]
    if frame.tail_words:
        fill_tails(frame, rows, which, n_which, panel, tile)


cdef void bound_rounding(
    const Frame* frame, const float* tile, bint by_products, Rounding* rounding
) noexcept nogil:
    cdef double squares[TILE]
    cdef double sketched[TILE]  # the part of the squared norm that is kept in sketches
    cdef const float* halves = tile + frame.halves
    cdef int64_t stage, lane
    for lane in range(TILE):
        squares[lane] = 2.0 * tail_halves(frame, tile)[lane] if frame.tail_words else 0
        sketched[lane] = squares[lane]
        rounding.floors[lane] = max(
            sqrt(squares[lane]) * (1 - 4 * FLOAT_ROUNDING) - frame.longest_tail, 0.0) ** 2
    for stage in range(frame.n_stages):
        for lane in range(TILE):
            squares[lane] += 2.0 * halves[stage * TILE + lane]
    cdef double* in_sketches = &squares[0] if frame.sketched else &sketched[0]
    cdef double* in_products = &squares[0] if by_products else in_sketches
    for lane in range(TILE):
        rounding.norms[lane] = sqrt(squares[lane])
        rounding.sketched[lane] = sqrt(in_sketches[lane])
        rounding.drifts[lane] = LEAST_DISTANCE + 2.01 * (
            frame.coordinate_error * rounding.norms[lane]
            + frame.sketch_error * rounding.sketched[lane])
        rounding.fuzzes[lane] = LEAST_DISTANCE ** 2 + 5.01 * frame.key_error * in_products[lane]
