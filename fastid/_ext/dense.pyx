"""All of each query's distances, for when k is a large share of N or the rows are few and wide.

They come from a float64 matrix product. Where that cancels, the pair is measured
directly, so each is right to about twelve digits; only values are given, never ranks.
"""

from libc.stdint cimport int32_t
from libc.string cimport memset

from .frame cimport find_origin
from .gram cimport Gram, gram_distances, make_gram
from .job cimport allocate, run, stopped, threads_for
from .kernels cimport OVERRUN, PIECE, TILE, ceil_div, prefetch, simd
from .points cimport list_distinct
from .rows cimport RowCache, Rows, measure_rows, read_panel, read_row, start_cache
from .sorting cimport select_values


cdef enum:
    BLOCK_BYTES = 8 << 20
    LARGEST_BLOCK = 192
    SMALLEST_BLOCK = 12
    MOST_GRAM_ROWS = 640

# A squared distance below this share of the query's squared norm has lost too many digits.
cdef double CANCELLED = 2.0 ** -11


cdef struct Desk:
    # One thread's memory.
    double* queries  # [query][column], centred and times -2
    double* squared  # [query][row]
    RowCache cache


cdef struct Dense:
    Job* job
    const Rows* rows
    const double* origin
    const int32_t* distinct
    int64_t n_distinct
    int32_t* queries
    int64_t n_queries
    int64_t block_size
    int64_t stride
    Gram gram  # of all the rows if they are few, in place of blocks
    Desk* desks
    Reducer reducer


cdef int64_t most_queries(const Points* points) noexcept nogil:
    return BLOCK_BYTES // (8 * (points.n_distinct + points.rows.n_columns))


cdef int64_t even_blocks(const Points* points, int64_t n_queries, int n_threads) noexcept nogil:
    """The size of block that gives every thread the same number of them."""
    cdef int64_t largest = max(1, min(most_queries(points), <int64_t>LARGEST_BLOCK))
    cdef int64_t n_blocks = n_threads * ceil_div(n_queries, n_threads * largest)
    # The product kernel takes rows four or six at a time.
    return ceil_div(n_queries, 2 * n_blocks) * 2


cdef bint dense_pays(const Points* points, int64_t k) noexcept nogil:
    """Compares rough cycles a query with those of a search."""
    cdef double n_rows = points.n_distinct, n_columns = points.rows.n_columns
    cdef double searching = k * (25 + n_columns / 1.5)
    if n_rows <= MOST_GRAM_ROWS:
        return n_rows * (15 + n_columns / 20) < searching + 5 * n_columns
    return n_rows * (15 + n_columns / 7) < searching and most_queries(points) >= SMALLEST_BLOCK


cdef void measure_tile(
    const Dense* dense, Desk* desk, int64_t first, int64_t n_queries, const double* query_norms
) noexcept nogil:
    """Squared distances from the block's queries to 32 distinct rows."""
    cdef double panel[PIECE * TILE]
    cdef double products[LARGEST_BLOCK][TILE]
    cdef double norms[TILE]
    cdef double* out
    cdef int64_t piece, count, lane, query, n_columns = dense.rows.n_columns
    memset(products, 0, 8 * TILE * n_queries)
    memset(norms, 0, sizeof(norms))
    for piece in range(ceil_div(n_columns, PIECE)):
        count = min(n_columns - piece * PIECE, <int64_t>PIECE)
        read_panel(dense.rows, dense.distinct + first, min(dense.n_distinct - first, <int64_t>TILE),
                   piece * PIECE, count, dense.origin, 1, panel, norms)
        simd.product(desk.queries + piece * PIECE, n_columns, 1, n_queries, panel, TILE, TILE,
                     count, products[0], TILE)
    for query in range(n_queries):
        out = desk.squared + query * dense.stride + first
        for lane in range(0, TILE, 8):
            prefetch(out + TILE + lane)
        for lane in range(TILE):
            out[lane] = products[query][lane] + (query_norms[query] + norms[lane])


cdef void reduce_query(
    const Dense* dense, int thread, int64_t row, double* squared, double norm
) noexcept nogil:
    cdef Desk* desk = dense.desks + thread
    cdef const double* query = read_row(dense.rows, row, desk.queries)
    cdef double doubtful = CANCELLED * norm
    cdef int64_t i
    for i in range(dense.n_distinct):
        if squared[i] <= doubtful:
            measure_rows(dense.rows, &desk.cache, query, dense.distinct + i, 1, squared + i)
    if dense.reducer.k < dense.n_distinct:
        select_values(squared, dense.n_distinct, dense.reducer.k)
    dense.reducer.reduce(dense.reducer.state, thread, row, squared, NULL, dense.reducer.k)


cdef void reduce_gram_row(void* context, int64_t i, int thread) noexcept nogil:
    cdef Dense* dense = <Dense*>context
    gram_distances(&dense.gram, i, dense.desks[thread].squared)
    reduce_query(dense, thread, dense.distinct[i], dense.desks[thread].squared, dense.gram.norms[i])


cdef void reduce_block(void* context, int64_t block, int thread) noexcept nogil:
    cdef Dense* dense = <Dense*>context
    cdef Desk* desk = dense.desks + thread
    cdef const int32_t* rows = dense.queries + block * dense.block_size
    cdef int64_t n_queries = min(dense.n_queries - block * dense.block_size, dense.block_size)
    cdef int64_t tile, query, column, n_columns = dense.rows.n_columns
    cdef double norms[LARGEST_BLOCK]
    cdef double centred
    cdef const double* values
    for query in range(n_queries):
        values = read_row(dense.rows, rows[query], desk.queries + query * n_columns)
        norms[query] = 0
        for column in range(n_columns):
            centred = values[column] - dense.origin[column]
            norms[query] += centred * centred
            desk.queries[query * n_columns + column] = -2 * centred
    for tile in range(ceil_div(dense.n_distinct, TILE)):
        if tile % 16 == 0 and stopped(dense.job, thread):
            return
        measure_tile(dense, desk, tile * TILE, n_queries, norms)
    for query in range(n_queries):
        if stopped(dense.job, thread):
            return
        reduce_query(dense, thread, rows[query], desk.squared + query * dense.stride, norms[query])


cdef void reduce_densely(
    Job* job, const Points* points, const uint8_t* chosen, Reducer reducer
) noexcept nogil:
    cdef Dense dense
    cdef Desk* desk
    cdef int64_t i, n_distinct = points.n_distinct, n_columns = points.rows.n_columns
    dense.job, dense.rows, dense.reducer, dense.n_distinct = job, &points.rows, reducer, n_distinct
    dense.distinct = list_distinct(job, points)
    dense.queries = <int32_t*>allocate(job, 4 * n_distinct)
    dense.desks = <Desk*>allocate(job, job.n_threads * sizeof(Desk))
    dense.origin = find_origin(job, dense.rows, dense.distinct, n_distinct)
    if job.status:
        return
    dense.n_queries = 0
    for i in range(n_distinct):
        if chosen == NULL or chosen[dense.distinct[i]]:
            dense.queries[dense.n_queries] = dense.distinct[i]
            dense.n_queries += 1
    cdef double cycles = dense.n_queries * n_distinct * (20 + n_columns / 8.0)
    cdef int n_threads = threads_for(job, cycles)
    cdef bint whole = chosen == NULL and n_distinct <= MOST_GRAM_ROWS
    dense.block_size = 1 if whole else even_blocks(points, dense.n_queries, n_threads)
    dense.stride = ceil_div(n_distinct, TILE) * TILE + OVERRUN + 8
    for i in range(n_threads):
        desk = dense.desks + i
        desk.queries = <double*>allocate(job, 8 * dense.block_size * n_columns)
        desk.squared = <double*>allocate(job, 8 * dense.block_size * dense.stride)
        start_cache(job, &desk.cache, dense.rows)
    if whole:
        dense.gram = make_gram(job, dense.rows, dense.distinct, n_distinct, dense.origin)
        run(job, reduce_gram_row, &dense, n_distinct, cycles)
    else:
        job.progress_span = job.progress_end - job.progress
        run(job, reduce_block, &dense, ceil_div(dense.n_queries, dense.block_size), cycles)
