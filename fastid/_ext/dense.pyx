"""All the distances from a block of rows at a time, for when k is a large share of N.

They come from a float64 matrix product. Where that cancels, the pair is measured
directly, so each is right to about twelve digits; only values are given, never ranks.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from .frame cimport Frame, place_frame
from .job cimport allocate, run, stopped, threads_for
from .kernels cimport OVERRUN, PIECE, TILE, ceil_div, simd
from .points cimport list_distinct
from .rows cimport RowCache, Rows, measure_rows, read_columns, read_panel, read_row, start_cache
from .sorting cimport select_values


cdef enum:
    BLOCK_BYTES = 8 << 20
    MOST_PANELS = 3
    STRIP = 24  # rows multiplied at a time

# A squared distance below this share of the query's squared norm has lost too many digits.
cdef double CANCELLED = 2.0 ** -11


cdef struct Desk:
    # One thread's memory.
    double* panels  # the block's queries, [panel][column][32]
    double* squared  # [query][row]
    double* query
    RowCache cache


cdef struct Dense:
    Job* job
    const Rows* rows
    const double* origin
    double* norms  # squared, of the centred distinct rows
    const int32_t* distinct
    int64_t n_distinct
    int32_t* queries
    int64_t n_queries
    int64_t block_size
    int64_t stride
    Desk* desks
    Reducer reducer


cdef bint dense_pays(const Points* points, int64_t k) noexcept nogil:
    cdef double n_columns = points.rows.n_columns
    return (k * (25 + n_columns / 2) > points.n_distinct * (10 + n_columns / 8)
            and 8 * points.n_distinct * TILE <= 4 * BLOCK_BYTES)


cdef void find_norms(void* context, int64_t tile, int thread) noexcept nogil:
    cdef Dense* dense = <Dense*>context
    cdef double panel[PIECE * TILE]
    cdef int64_t piece, n_columns = dense.rows.n_columns
    memset(dense.norms + tile * TILE, 0, 8 * TILE)
    for piece in range(ceil_div(n_columns, PIECE)):
        read_panel(dense.rows, dense.distinct + tile * TILE,
                   min(dense.n_distinct - tile * TILE, <int64_t>TILE), piece * PIECE,
                   min(n_columns - piece * PIECE, <int64_t>PIECE), dense.origin, 1, panel,
                   dense.norms + tile * TILE)


cdef void multiply_strip(
    const Dense* dense, Desk* desk, int64_t first, int64_t n_queries, const double* query_norms
) noexcept nogil:
    """Squared distances from the block's queries to the distinct rows from `first`."""
    cdef double strip[STRIP][PIECE + 8]
    cdef double products[STRIP][MOST_PANELS * TILE]
    cdef const double* values
    cdef const double* origin
    cdef double* out
    cdef int64_t piece, count, i, column, panel, query, n_columns = dense.rows.n_columns
    cdef int64_t n_rows = min(dense.n_distinct - first, <int64_t>STRIP)
    memset(products, 0, sizeof(products))
    for piece in range(ceil_div(n_columns, PIECE)):
        count = min(n_columns - piece * PIECE, <int64_t>PIECE)
        origin = dense.origin + piece * PIECE
        for i in range(n_rows):
            values = read_columns(dense.rows, dense.distinct[first + i], piece * PIECE, count,
                                  strip[i])
            for column in range(count):
                strip[i][column] = values[column] - origin[column]
        for panel in range(ceil_div(n_queries, TILE)):
            simd.product(strip[0], PIECE + 8, 1, n_rows,
                         desk.panels + (panel * n_columns + piece * PIECE) * TILE, TILE, count,
                         products[0] + panel * TILE, MOST_PANELS * TILE)
    for query in range(n_queries):
        out = desk.squared + query * dense.stride + first
        for i in range(n_rows):
            out[i] = query_norms[query] + dense.norms[first + i] - 2 * products[i][query]


cdef void remeasure_close(
    const Dense* dense, Desk* desk, int64_t row, double* squared, double norm
) noexcept nogil:
    cdef const double* query = read_row(dense.rows, row, desk.query)
    cdef double doubtful = CANCELLED * norm
    cdef int64_t i
    for i in range(dense.n_distinct):
        if squared[i] <= doubtful:
            measure_rows(dense.rows, &desk.cache, query, dense.distinct + i, 1, squared + i)


cdef void reduce_block(void* context, int64_t block, int thread) noexcept nogil:
    cdef Dense* dense = <Dense*>context
    cdef Desk* desk = dense.desks + thread
    cdef const int32_t* queries = dense.queries + block * dense.block_size
    cdef int64_t n_queries = min(dense.n_queries - block * dense.block_size, dense.block_size)
    cdef int64_t panel, piece, strip, query, n_columns = dense.rows.n_columns
    cdef double norms[MOST_PANELS * TILE]
    cdef double* squared
    memset(norms, 0, sizeof(norms))
    for panel in range(ceil_div(n_queries, TILE)):
        for piece in range(ceil_div(n_columns, PIECE)):
            read_panel(dense.rows, queries + panel * TILE,
                       min(n_queries - panel * TILE, <int64_t>TILE), piece * PIECE,
                       min(n_columns - piece * PIECE, <int64_t>PIECE), dense.origin, 1,
                       desk.panels + (panel * n_columns + piece * PIECE) * TILE,
                       norms + panel * TILE)
    for strip in range(ceil_div(dense.n_distinct, STRIP)):
        if strip % 64 == 0 and stopped(dense.job, thread):
            return
        multiply_strip(dense, desk, strip * STRIP, n_queries, norms)
    for query in range(n_queries):
        if stopped(dense.job, thread):
            return
        squared = desk.squared + query * dense.stride
        remeasure_close(dense, desk, queries[query], squared, norms[query])
        if dense.reducer.k < dense.n_distinct:
            select_values(squared, dense.n_distinct, dense.reducer.k)
        dense.reducer.reduce(dense.reducer.state, thread, queries[query], squared, NULL,
                             dense.reducer.k)


cdef void reduce_densely(
    Job* job, const Points* points, const uint8_t* chosen, Reducer reducer
) noexcept nogil:
    cdef Dense dense
    cdef Frame frame
    cdef Desk* desk
    cdef int64_t i, n_distinct = points.n_distinct, n_columns = points.rows.n_columns
    dense.job, dense.rows, dense.reducer, dense.n_distinct = job, &points.rows, reducer, n_distinct
    dense.distinct = list_distinct(job, points)
    dense.queries = <int32_t*>allocate(job, 4 * n_distinct)
    dense.norms = <double*>allocate(job, 8 * (n_distinct + TILE))
    dense.desks = <Desk*>allocate(job, job.n_threads * sizeof(Desk))
    place_frame(job, &frame, dense.rows, dense.distinct, n_distinct, points.largest)
    if job.status:
        return
    dense.origin, dense.n_queries = frame.origin, 0
    for i in range(n_distinct):
        if chosen == NULL or chosen[dense.distinct[i]]:
            dense.queries[dense.n_queries] = dense.distinct[i]
            dense.n_queries += 1
    cdef double cycles = dense.n_queries * n_distinct * (20 + n_columns / 8.0)
    cdef int n_threads = threads_for(job, cycles)
    dense.stride = ceil_div(n_distinct + OVERRUN, 8) * 8 | 8
    dense.block_size = TILE * max(1, min(
        <int64_t>MOST_PANELS, BLOCK_BYTES // (8 * TILE * (n_distinct + n_columns)),
        dense.n_queries // (8 * TILE * n_threads)))
    for i in range(n_threads):
        desk = dense.desks + i
        desk.panels = <double*>allocate(job, 8 * dense.block_size * n_columns)
        desk.squared = <double*>allocate(job, 8 * dense.block_size * dense.stride)
        desk.query = <double*>allocate(job, 8 * n_columns)
        start_cache(job, &desk.cache, dense.rows)
    run(job, find_norms, &dense, ceil_div(n_distinct, TILE), n_distinct * n_columns)
    job.progress_span = 1
    run(job, reduce_block, &dense, ceil_div(dense.n_queries, dense.block_size), cycles)
