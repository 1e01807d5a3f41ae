"""The reducer that stores neighbours: sorted, and with repeated rows put back."""

from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from .job cimport RANGE_TOO_WIDE, allocate, fail, size_job
from .plan cimport plan_search
from .reducer cimport Reducer
from .search cimport search_others, search_own
from .sorting cimport sort, sort_scratch_bytes
from .tree cimport BRUTE


cdef struct Store:
    Job* job
    const Index* index
    bint own  # the queries are the indexed rows, and are left out of their own lists
    int64_t k
    double* distances
    int64_t* indices
    char* scratch
    int64_t scratch_bytes  # a thread


cdef void build_index(
    Job* job, Index* index, Method method, int64_t k, int64_t n_queries
) noexcept nogil:
    """`index.points` has been found, and has no invalid rows. See plan_search."""
    cdef const Points* points = &index.points
    cdef int64_t row, twin, n_rows = points.rows.n_rows
    index.next_copies = NULL
    plan_search(job, &index.tree, points, method, min(k, points.n_distinct), n_queries)
    if points.n_distinct == n_rows:
        return
    index.next_copies = <int32_t*>allocate(job, 4 * n_rows)
    if job.status:
        return
    memset(index.next_copies, 0xff, 4 * n_rows)
    for row in reversed(range(n_rows)):
        twin = points.twins[row]
        if twin != row:
            index.next_copies[row] = index.next_copies[twin]
            index.next_copies[twin] = <int32_t>row


cdef void build_general_index(Job* job, Index* index, Method method) noexcept nogil:
    """For queries that are not yet known: as if for very many, with a typical k."""
    build_index(job, index, method, 10, <int64_t>1 << 40)


cdef void add_copies(
    const int32_t* next_copies, const double* squared, int32_t* rows, int64_t n, int64_t wanted,
    double* out_squared, int32_t* out_rows
) noexcept nogil:
    """Merges the chains of copies that start at `rows`, which it uses up."""
    cdef int64_t out, i, first = 0
    cdef int32_t copy
    for out in range(wanted):
        out_squared[out], out_rows[out] = squared[first], rows[first]
        copy = next_copies[rows[first]]
        if copy < 0:
            first += 1
            continue
        i = first + 1
        while i < n and squared[i] == squared[first] and rows[i] < copy:
            rows[i - 1] = rows[i]
            i += 1
        rows[i - 1] = copy


cdef inline void write_row(
    const Store* store, int64_t row, const double* squared, const int32_t* rows, int64_t left_out
) noexcept nogil:
    cdef double* distances = store.distances + row * store.k
    cdef int64_t* indices = store.indices + row * store.k
    cdef double unscale = 1 / store.index.points.rows.scale
    cdef int64_t i
    for i in range(left_out):
        distances[i], indices[i] = sqrt(squared[i]) * unscale, rows[i]
    for i in range(left_out, store.k):
        distances[i], indices[i] = sqrt(squared[i + 1]) * unscale, rows[i + 1]
    if distances[store.k - 1] == INFINITY:
        fail(store.job, RANGE_TOO_WIDE)


cdef void store_row(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    cdef Store* store = <Store*>state
    cdef const int32_t* next_copies = store.index.next_copies
    cdef int64_t wanted = store.k + store.own, rank = 0
    cdef double* merged = <double*>(store.scratch + thread * store.scratch_bytes)
    sort(squared, rows, n, merged)
    if n > 1 and squared[1] < DBL_MIN:
        fail(store.job, RANGE_TOO_WIDE)
    if next_copies != NULL:
        add_copies(next_copies, squared, rows, n, wanted, merged, <int32_t*>(merged + wanted))
        squared, rows = merged, <int32_t*>(merged + wanted)
    if not store.own:
        write_row(store, row, squared, rows, store.k)
        return
    # The list starts with this row's copies in order, so the n-th copy leaves out entry n.
    while row >= 0:
        write_row(store, row, squared, rows, min(rank, store.k))
        row = -1 if next_copies == NULL else next_copies[row]
        rank += 1


cdef void store_neighbors(
    Job* job, const Index* index, const Rows* queries, int64_t k, double* distances,
    int64_t* indices
) noexcept nogil:
    """Fills two [n_queries][k] arrays. With no `queries`, finds each row's nearest others."""
    cdef Store store = Store(job, index, queries == NULL, k, distances, indices, NULL,
                             sort_scratch_bytes(k + 1))
    cdef Reducer reducer = Reducer(
        store_row, &store, min(k + store.own, index.points.n_distinct), NULL)
    cdef Rows scaled
    # Brute force costs about as much as a neighbour for every 16 rows.
    size_job(job, (&index.points.rows if store.own else queries).n_rows,
             index.points.rows.n_columns,
             k + (index.tree.n_rows // 16 if index.tree.method == BRUTE else 0))
    store.scratch = <char*>allocate(job, job.n_threads * store.scratch_bytes)
    if store.own:
        search_own(job, &index.tree, NULL, reducer)
    else:
        scaled = queries[0]
        scaled.scale = index.points.rows.scale
        search_others(job, &index.tree, &scaled, reducer)
