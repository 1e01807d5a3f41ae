"""The L1 depth of each point: one less the length of its mean direction to the others.

It is near 1 in the middle of the set, where directions cancel, and near 0 on the rim.
"""

from libc.math cimport NAN, sqrt
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from .frame cimport find_origin
from .job cimport allocate, run, size_job
from .kernels cimport PIECE, TILE, ceil_div, scramble, simd
from .points cimport INVALID, list_distinct
from .rows cimport Rows, read_panel, read_row


cdef enum:
    MOST_OTHERS = 2048  # a larger set is sampled, which keeps the time linear
    GROUP = 96

# Below this share of their squared norms, two rows are too close for products to tell apart.
cdef double COINCIDENT = 2.0 ** -44


cdef struct Depths:
    const Rows* rows
    const int32_t* distinct
    int64_t n_distinct
    const double* origin
    double* others  # [other][column], centred
    double* norms  # squared
    int64_t n_others
    double* panels  # two a thread
    double* depths


cdef void measure_tile(void* context, int64_t tile, int thread) noexcept nogil:
    cdef Depths* depths = <Depths*>context
    cdef int64_t i, lane, piece, group, first, count, n_columns = depths.rows.n_columns
    cdef int64_t n_lanes = min(depths.n_distinct - tile * TILE, <int64_t>TILE)
    cdef double* panel = depths.panels + 2 * thread * n_columns * TILE
    cdef double* pulls = panel + n_columns * TILE
    cdef const double* others
    cdef double weights[GROUP][TILE]
    cdef double norms[TILE]
    cdef double totals[TILE]
    cdef double n_here[TILE]
    cdef double both, squared, apart
    for lane in range(TILE):
        norms[lane] = totals[lane] = n_here[lane] = 0
    memset(pulls, 0, 8 * n_columns * TILE)
    for piece in range(ceil_div(n_columns, PIECE)):
        read_panel(depths.rows, depths.distinct + tile * TILE, n_lanes, piece * PIECE,
                   min(n_columns - piece * PIECE, <int64_t>PIECE), depths.origin, 1,
                   panel + piece * PIECE * TILE, norms)
    for group in range(ceil_div(depths.n_others, GROUP)):
        first = group * GROUP
        others = depths.others + first * n_columns
        count = min(depths.n_others - first, <int64_t>GROUP)
        memset(weights, 0, sizeof(weights))
        simd.product(others, n_columns, 1, count, panel, TILE, TILE, n_columns, weights[0], TILE)
        for i in range(count):
            for lane in range(TILE):
                both = norms[lane] + depths.norms[first + i]
                squared = both - 2 * weights[i][lane]
                apart = 1.0 if squared > COINCIDENT * both else 0.0
                weights[i][lane] = apart / sqrt(squared if apart else 1.0)
                totals[lane] += weights[i][lane]
                n_here[lane] += 1 - apart
        simd.product(others, 1, n_columns, n_columns, weights[0], TILE, TILE, count, pulls, TILE)
    for lane in range(n_lanes):
        squared = 0
        for i in range(n_columns):
            squared += (pulls[i * TILE + lane] - totals[lane] * panel[i * TILE + lane]) ** 2
        depths.depths[depths.distinct[tile * TILE + lane]] = (
            1 - max(sqrt(squared) - n_here[lane], 0.0) / depths.n_others)


cdef void find_depths(Job* job, const Points* points, double* out) noexcept nogil:
    """Fills `out` for each row, with NaN for an invalid one."""
    cdef const Rows* rows = &points.rows
    cdef int64_t i, column, low, high, n = points.n_distinct, n_columns = rows.n_columns
    cdef int64_t n_others = min(n, <int64_t>MOST_OTHERS)
    cdef const int32_t* distinct = list_distinct(job, points)
    cdef const double* values
    cdef double* other
    size_job(job, n, n_columns, n_others // 8)
    cdef Depths depths = Depths(
        rows, distinct, n, find_origin(job, rows, distinct, n),
        <double*>allocate(job, 8 * n_others * n_columns), <double*>allocate(job, 8 * n_others),
        n_others, <double*>allocate(job, 16 * job.n_threads * n_columns * TILE), out)
    if job.status:
        return
    for i in range(n_others):
        # One from each stretch of rows, at random so that no period in them matters.
        low, high, other = i * n // n_others, (i + 1) * n // n_others, depths.others + i * n_columns
        values = read_row(rows, distinct[low + scramble(i) % (high - low)], other)
        depths.norms[i] = 0
        for column in range(n_columns):
            other[column] = values[column] - depths.origin[column]
            depths.norms[i] += other[column] * other[column]
    for i in range(rows.n_rows):
        out[i] = NAN
    run(job, measure_tile, &depths, ceil_div(n, TILE), n * n_others * (8 + n_columns / 4.0))
    for i in range(rows.n_rows):
        if points.twins[i] != INVALID:
            out[i] = out[points.twins[i]]
