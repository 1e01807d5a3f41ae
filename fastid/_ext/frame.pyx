"""A frame turns rows into float32 tiles: centred, scaled and perhaps rotated."""

from libc.math cimport INFINITY, fabs, frexp, ldexp, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from .job cimport allocate, release
from .kernels cimport ceil_div, scramble, simd
from .rows cimport PIECE, read_panel, read_row


cdef enum:
    # Norms stay under 2^40, which leaves keys room for queries 2^20 times further out.
    NORM_EXPONENT = 40
    FURTHEST_EXPONENT = 60

cdef double FLOAT_ROUNDING = 2.0 ** -24
cdef double DOUBLE_ROUNDING = 2.0 ** -53
cdef int64_t FIRST_STAGE = 12
import os
FIRST_STAGE = int(os.environ.get("T_STAGE", 12))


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


cdef void place_frame(
    Job* job, Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    double largest
) noexcept nogil:
    """Sets the origin and scale. `largest` bounds the values; 0 has them looked through."""
    cdef int64_t i, column, n_columns = rows.n_columns
    cdef double* scratch = <double*>allocate(job, 8 * 6 * n_columns)
    cdef const double* values
    cdef double reach = 2 * largest
    cdef int exponent
    frame.origin = <double*>allocate(job, 8 * n_columns)
    if job.status:
        return
    # A median, because one outlier would drag a mean away from everything else.
    find_middle(rows, which, n_which, 27 if n_which > 1000 else 3, 0, frame.origin, scratch)
    if largest == 0:
        for i in range(n_which):
            values = read_row(rows, which[i], scratch)
            for column in range(n_columns):
                reach = max(reach, fabs(values[column] - frame.origin[column]))
    frexp(reach * sqrt(n_columns), &exponent)
    frame.scale = ldexp(1, min(NORM_EXPONENT - exponent, 1000))
    release(job, scratch)


cdef void set_axes(
    Job* job, Frame* frame, int64_t n_columns, double* directions, int64_t n_axes
) noexcept nogil:
    cdef int64_t end = 0, length
    frame.directions = directions
    frame.n_axes = n_axes
    frame.partial = n_axes < n_columns
    frame.stage_ends = <int64_t*>allocate(job, 8 * (n_axes // LONGEST_STAGE + 4))
    if job.status:
        return
    frame.n_stages = 0
    while end < n_axes:
        length = ceil_div(n_axes - end, ceil_div(n_axes - end, LONGEST_STAGE))
        if directions != NULL and n_axes >= 2 * max(end, FIRST_STAGE) + end:
            length = min(length, FIRST_STAGE if end == 0 else 2 * end)
        end += length
        frame.stage_ends[frame.n_stages] = end
        frame.n_stages += 1
    frame.tile_size = (n_axes + frame.n_stages + frame.partial) * TILE
    # The bounds are derived in docs/search.md.
    frame.coordinate_error = FLOAT_ROUNDING + 4 * (n_columns + 4) * n_axes * DOUBLE_ROUNDING
    if directions == NULL:
        frame.coordinate_error = FLOAT_ROUNDING + 4 * (n_columns + 4) * DOUBLE_ROUNDING
    frame.key_error = (min(n_axes, <int64_t>LONGEST_STAGE) + frame.n_stages + 6) * FLOAT_ROUNDING


cdef void project(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_axes,
    double* panel, double* squares
) noexcept nogil:
    """The first `n_axes` <= PIECE coordinates of up to 32 rows, before rounding.

    In a rotated frame, `squares` gets the rows' whole squared norms.
    """
    cdef double columns[PIECE * TILE]
    cdef int64_t count, first = 0
    memset(squares, 0, 8 * TILE)
    if frame.directions == NULL:
        read_panel(rows, which, n_which, 0, n_axes, frame.origin, frame.scale, panel, squares)
        return
    memset(panel, 0, 8 * n_axes * TILE)
    while first < rows.n_columns:
        count = min(rows.n_columns - first, <int64_t>PIECE)
        read_panel(rows, which, n_which, first, count, frame.origin, frame.scale, columns, squares)
        simd.product(frame.directions + first, rows.n_columns, 1, n_axes, columns, TILE, count,
                     panel, TILE)
        first += count


cdef void fill_tile(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, float* tile
) noexcept nogil:
    cdef double panel[MOST_ROTATED_AXES * TILE]
    cdef double squares[TILE]
    cdef double stage_squares[TILE]
    cdef const double* coordinates = panel
    cdef float* halves
    cdef int64_t stage, lane, axis, count, first = 0
    memset(squares, 0, sizeof(squares))
    if frame.directions != NULL:
        project(frame, rows, which, n_which, frame.n_axes, panel, squares)
    if frame.partial:
        store_residuals(frame, panel, squares, <float*>tile_residuals(frame, tile))
    for stage in range(frame.n_stages):
        count = frame.stage_ends[stage] - first
        if frame.directions == NULL:
            read_panel(rows, which, n_which, first, count, frame.origin, frame.scale, panel,
                       squares)
        else:
            coordinates = panel + first * TILE
        simd.round_tile(coordinates, count, tile + first * TILE, stage_squares)
        halves = <float*>tile_halves(frame, tile, stage)
        for lane in range(TILE):
            halves[lane] = <float>(stage_squares[lane] / 2)
        first += count
    for lane in range(TILE):
        if not squares[lane] < ldexp(1, 2 * FURTHEST_EXPONENT):
            # Keys would overflow. An infinite norm makes every point a candidate instead.
            for axis in range(frame.tile_size // TILE):
                tile[axis * TILE + lane] = 0
            tile[frame.n_axes * TILE + lane] = INFINITY


cdef void store_residuals(
    const Frame* frame, const double* panel, const double* squares, float* residuals
) noexcept nogil:
    cdef double left[TILE]
    cdef int64_t axis, lane
    # The subtraction cancels, so the float64 errors of both sides are added back.
    cdef double margin = 1 + 4 * (frame.coordinate_error - FLOAT_ROUNDING)
    for lane in range(TILE):
        left[lane] = squares[lane] * margin
    for axis in range(frame.n_axes):
        for lane in range(TILE):
            left[lane] -= panel[axis * TILE + lane] * panel[axis * TILE + lane]
    for lane in range(TILE):
        residuals[lane] = <float>(sqrt(max(left[lane], 0.0)) * (1 + 2 * FLOAT_ROUNDING))


cdef void tile_norms(const Frame* frame, const float* tile, double* norms) noexcept nogil:
    """The rows' distances from the origin."""
    cdef const float* residuals = tile_residuals(frame, tile)
    cdef int64_t stage, lane
    for lane in range(TILE):
        norms[lane] = <double>residuals[lane] * residuals[lane] if frame.partial else 0
    for stage in range(frame.n_stages):
        for lane in range(TILE):
            norms[lane] += 2.0 * tile_halves(frame, tile, stage)[lane]
    for lane in range(TILE):
        norms[lane] = sqrt(norms[lane])
