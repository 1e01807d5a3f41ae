"""Sums of the edges within one neighbourhood, taken as a set of its own.

They are first made in float32, with a bound on their error. The caller asks for float64
only where that error could change a whole number. Distances are in units of
the one from the first row to the last.
"""

from libc.math cimport INFINITY, fabs, pow, sqrt
from libc.string cimport memset

from .edges cimport add_edges, add_lengths
from .job cimport allocate
from .kernels cimport OVERRUN, PIECE, RUN, TILE, Stage, ceil_div, first_lanes, simd
from .matrix cimport measure_from, start_gauge
from .rows cimport Rows, read_panel, read_row
from .sorting cimport sort, sort_scratch_bytes


cdef enum:
    STAGE = 32  # axes summed at a time, which keeps the error bound of wide rows small

cdef double FLOAT_ROUNDING = 2.0 ** -24


cdef void start_closed(
    Job* job, Closed* closed, const Points* points, EdgeRule rule, int64_t n, int64_t rough_depth
) noexcept nogil:
    cdef int64_t q, rank, n_padded = ceil_div(n, TILE) * TILE
    cdef double dropped
    start_gauge(job, &closed.gauge, points)
    closed.rule, closed.n = rule, n
    # The networks sort whole runs, the first of which starts with the point itself.
    closed.rough_depth = min(ceil_div(rough_depth + 1, RUN) * RUN - 1, rule.depth)
    closed.tiles = <float*>allocate(
        job, 0 if points.are_distances else 4 * n_padded * points.rows.n_columns)
    closed.keys = <float*>allocate(job, 4 * n_padded * TILE)
    closed.squared = <double*>allocate(job, 8 * (n + OVERRUN))
    closed.sort_scratch = allocate(job, sort_scratch_bytes(n))
    closed.dropped = 0
    for q in range(0 if job.status else rule.n_sums):
        dropped = 0
        for rank in range(closed.rough_depth, rule.depth):
            dropped += rule.weights[rank * rule.n_sums + q]
        closed.dropped = max(closed.dropped, dropped)


cdef double reciprocal_radius(Closed* closed, const int32_t* which) noexcept nogil:
    cdef double squared
    measure_from(&closed.gauge, which[0], which + closed.n - 1, 1, &squared)
    return 1 / sqrt(squared)


cdef void fill_tiles(Closed* closed, const int32_t* which) noexcept nogil:
    cdef double panel[PIECE * TILE]
    cdef double squares[TILE]
    cdef double rounded_squares[TILE]
    cdef double furthest = 0, unit = reciprocal_radius(closed, which)
    cdef const Rows* rows = &closed.gauge.points.rows
    cdef const double* origin = read_row(rows, which[0], closed.gauge.row)
    cdef int64_t tile, piece, count, lane, n_columns = rows.n_columns
    for tile in range(ceil_div(closed.n, TILE)):
        memset(squares, 0, sizeof(squares))
        for piece in range(ceil_div(n_columns, PIECE)):
            count = min(n_columns - piece * PIECE, <int64_t>PIECE)
            read_panel(rows, which + tile * TILE, min(closed.n - tile * TILE, <int64_t>TILE),
                       piece * PIECE, count, origin, unit, panel, squares)
            simd.round_tile(panel, count, closed.tiles + (tile * n_columns + piece * PIECE) * TILE,
                            rounded_squares)
        for lane in range(TILE):
            furthest = max(furthest, squares[lane])
    closed.extent = sqrt(furthest)


cdef void sort_tile(Closed* closed, int64_t tile) noexcept nogil:
    """Leaves the least squared distances from a tile's rows in `keys`, a lane for each."""
    cdef float limits[TILE]
    cdef int64_t i, other, step, axis, n = closed.n
    cdef int64_t n_columns = closed.gauge.points.rows.n_columns
    cdef Stage stage
    memset(limits, 0, sizeof(limits))
    memset(&stage, 0, sizeof(Stage))
    for other in range(ceil_div(n, TILE)):
        for step in range(ceil_div(n_columns, STAGE)):
            axis = step * STAGE
            stage.queries = closed.tiles + (other * n_columns + axis) * TILE
            stage.points = closed.tiles + (tile * n_columns + axis) * TILE
            stage.n_axes, stage.first = min(n_columns - axis, <int64_t>STAGE), axis == 0
            simd.scan_by_differences(&stage, first_lanes(n - other * TILE), limits,
                                     closed.keys + other * TILE * TILE)
    for i in range(n * TILE, ceil_div(n, RUN) * RUN * TILE):
        closed.keys[i] = INFINITY
    simd.sort_lanes(closed.keys, ceil_div(n, RUN), ceil_div(closed.rough_depth + 1, RUN),
                    min(n - tile * TILE, <int64_t>TILE))


cdef double bound_error(
    const Closed* closed, const double* sums, double reciprocals
) noexcept nogil:
    """The largest relative error of the sums. `reciprocals` adds up 1 / nearest distance."""
    cdef const EdgeRule* rule = &closed.rule
    cdef int64_t q, rank, n = closed.n, n_columns = closed.gauge.points.rows.n_columns
    # A distance is off by `relative` from its sum, and by `absolute` from its two rows.
    cdef double relative = FLOAT_ROUNDING * (
        10 + (min(n_columns, <int64_t>STAGE) + ceil_div(n_columns, STAGE)) / 2.0)
    cdef double absolute = 2.1 * FLOAT_ROUNDING * closed.extent
    cdef double weight, error, largest = 0
    for q in range(rule.n_sums):
        if not 0 < sums[q] < INFINITY:
            return INFINITY
        weight = 0
        for rank in range(closed.rough_depth):
            weight += fabs(rule.weights[rank * rule.n_sums + q])
        if rule.gamma == 0:
            error = weight * (n * relative + absolute * reciprocals) / sums[q]
        elif rule.gamma == 1:
            error = relative + absolute * n * weight / sums[q]
        elif rule.gamma > 1:  # by Hoelder's inequality
            error = rule.gamma * (relative + absolute * pow(n * weight / sums[q], 1 / rule.gamma))
        else:
            error = relative + absolute * weight * reciprocals / sums[q]
        error = 1.1 * error + n * closed.dropped * (2 * closed.extent) ** rule.gamma / sums[q]
        largest = max(largest, error)
    return largest


cdef double sum_roughly(Closed* closed, const int32_t* which, double* sums) noexcept nogil:
    """Fills `sums`, and returns a bound on their relative error."""
    cdef EdgeRule rule = closed.rule
    cdef int64_t tile, lane, rank, n_lanes
    cdef double reciprocals = 0
    cdef const float* keys = closed.keys + TILE
    cdef bint summed_by_rank = rule.gamma == 1 or rule.gamma == 2
    if closed.gauge.points.are_distances:
        return INFINITY
    rule.depth = closed.rough_depth
    memset(sums, 0, 8 * rule.n_sums)
    memset(closed.squared, 0, 8 * rule.depth)
    fill_tiles(closed, which)
    for tile in range(ceil_div(closed.n, TILE)):
        n_lanes = min(closed.n - tile * TILE, <int64_t>TILE)
        sort_tile(closed, tile)
        if summed_by_rank:
            simd.add_keys(keys, rule.depth, n_lanes, rule.gamma == 1, closed.squared)
            continue
        for lane in range(n_lanes):
            if keys[lane] == 0:
                return INFINITY
            reciprocals += 1 / sqrt(keys[lane])
            for rank in range(rule.depth):
                closed.squared[rank] = keys[rank * TILE + lane]
            add_edges(&rule, closed.squared, 1, sums)
    if summed_by_rank:
        add_lengths(&rule, closed.squared, sums)
    return bound_error(closed, sums, reciprocals)


cdef void sum_exactly(Closed* closed, const int32_t* which, double* sums) noexcept nogil:
    cdef double unit = reciprocal_radius(closed, which)
    cdef int64_t i
    memset(sums, 0, 8 * closed.rule.n_sums)
    for i in range(closed.n):
        measure_from(&closed.gauge, which[i], which, closed.n, closed.squared)
        sort(closed.squared, NULL, closed.n, closed.sort_scratch)
        add_edges(&closed.rule, closed.squared + 1, unit, sums)
