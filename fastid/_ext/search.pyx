"""Shares queries among threads, and hands each one's neighbours to a reducer."""

from libc.math cimport isfinite
from libc.stdint cimport int32_t

from .candidates cimport deliver, lane_bytes, lanes_for
from .frame cimport project
from .job cimport (
    NOT_FINITE, RANGE_TOO_WIDE, allocate, allocate_zeros, fail, release, run, stopped)
from .kernels cimport TILE, ceil_div, first_lanes
from .pairs cimport pairs_pay, search_pairs
from .rows cimport largest_magnitude
from .splits cimport MOST_GUIDE_AXES
from .tree cimport BRUTE
from .walk cimport home_leaf, walk
from .walkers cimport MOST_WALKERS, Walker, count_work, start_walkers


cdef enum:
    QUERIES_PER_LOCATING_TASK = 8 * TILE
    UNCACHED_BYTES = 4 << 20  # of tiles
    FEWEST_CONVOY_AXES = 7  # with fewer, a query reads too few leaves for it to matter
    FEWEST_CONVOYS = 128
    CONVOY_BYTES = 3 << 20  # of candidate lists


cdef struct Search:
    Job* job
    const Tree* tree
    Reducer reducer
    Walker** walkers
    const Rows* source
    int32_t* which  # the queries' rows, neighbours together
    int32_t* homes  # their leaves; NULL when `which` is the tree's own order
    int64_t n_queries
    int64_t n_lanes
    int64_t queries_per_task


cdef void search_task(void* context, int64_t task, int thread) noexcept nogil:
    cdef Search* search = <Search*>context
    cdef Walker* walkers = search.walkers[thread]
    cdef int32_t homes[MOST_WALKERS * TILE]
    cdef int64_t i, lane, count, first = task * search.queries_per_task
    cdef int64_t end = min(first + search.queries_per_task, search.n_queries)
    for i in range(1 + walkers.n_followers):
        walkers[i].batch.bounds = search.reducer.bounds
    while first < end:
        count = min(end - first, search.n_lanes)
        for lane in range(count):
            homes[lane] = <int32_t>(
                (first + lane) // TILE if search.homes == NULL else search.homes[first + lane])
        walk(walkers, search.tree, search.source, search.which + first, homes, count)
        if stopped(search.job, thread):
            return
        for i in range(ceil_div(count, TILE)):
            deliver(&walkers[i].batch, first_lanes(count - i * TILE), search.reducer, thread)
        first += count


cdef int64_t convoy_size(const Search* search) noexcept nogil:
    """Not a function of the thread count, or the last bits of a sum could be too."""
    cdef const Tree* tree = search.tree
    if (4 * tree.frame.tile_size * tree.n_leaves < UNCACHED_BYTES
            or tree.frame.n_axes < FEWEST_CONVOY_AXES):
        return 1
    return max(1, min(<int64_t>MOST_WALKERS, search.n_queries // (FEWEST_CONVOYS * TILE),
                      CONVOY_BYTES // (TILE * lane_bytes(search.reducer.k))))


cdef Work run_search(Job* job, Search* search) noexcept nogil:
    cdef const Tree* tree = search.tree
    cdef int64_t k = search.reducer.k, n_columns = tree.rows.n_columns
    cdef double cycles = search.n_queries * (1000 + k * (20 + n_columns / 3.0) + (
        tree.n_rows * (1 + n_columns / 16.0) if tree.method == BRUTE else 200 * n_columns))
    search.n_lanes = min(lanes_for(k) * convoy_size(search), search.n_queries)
    # Long runs of leaves share their neighbours in cache; short ones share the work evenly.
    search.queries_per_task = search.n_lanes * min(
        1 + search.n_queries // (search.n_lanes * 128 * job.n_threads),
        ceil_div(64 * TILE, search.n_lanes))
    search.walkers = start_walkers(job, tree, k, search.n_lanes, cycles)
    job.progress_span = job.progress_end - job.progress
    run(job, search_task, search, ceil_div(search.n_queries, search.queries_per_task), cycles)
    return count_work(job, tree, search.walkers)


cdef Work search_own(
    Job* job, const Tree* tree, const uint8_t* chosen, Reducer reducer
) noexcept nogil:
    """Queries the tree's own rows: all, or those flagged in `chosen`."""
    cdef Search search
    cdef int64_t position
    if job.status:
        return Work(0, 0)
    if chosen == NULL and tree.method == BRUTE and pairs_pay(tree, reducer.k):
        return search_pairs(job, tree, reducer)
    search.job, search.tree, search.reducer, search.source = job, tree, reducer, tree.rows
    search.which, search.homes, search.n_queries = tree.order, NULL, tree.n_rows
    if chosen != NULL:
        search.which = <int32_t*>allocate(job, 4 * tree.n_rows)
        search.homes = <int32_t*>allocate(job, 4 * tree.n_rows)
        if job.status:
            return Work(0, 0)
        search.n_queries = 0
        for position in range(tree.n_rows):
            if chosen[tree.order[position]]:
                search.which[search.n_queries] = tree.order[position]
                search.homes[search.n_queries] = <int32_t>(position // TILE)
                search.n_queries += 1
    return run_search(job, &search)


cdef void locate_task(void* context, int64_t task, int thread) noexcept nogil:
    cdef Search* search = <Search*>context
    cdef const Tree* tree = search.tree
    cdef double panel[MOST_GUIDE_AXES * TILE]
    cdef float tile[MOST_GUIDE_AXES * TILE]
    cdef Rows unscaled = search.source[0]
    cdef int64_t i, count, first = task * QUERIES_PER_LOCATING_TASK
    cdef int64_t end = min(first + QUERIES_PER_LOCATING_TASK, search.n_queries)
    for i in range(first, end):
        search.which[i], search.homes[i] = <int32_t>i, 0
        if not isfinite(largest_magnitude(search.source, i)):
            unscaled.scale = 1
            fail(search.job,
                 RANGE_TOO_WIDE if isfinite(largest_magnitude(&unscaled, i)) else NOT_FINITE)
    while first < end and tree.method != BRUTE:
        count = min(end - first, <int64_t>TILE)
        project(&tree.frame, search.source, search.which + first, count, tree.n_guides, panel)
        for i in range(tree.n_guides * TILE):
            tile[i] = <float>panel[i]
        for i in range(count):
            search.homes[first + i] = home_leaf(tree, tile + i)
        first += count


cdef void order_by_home(Job* job, Search* search) noexcept nogil:
    """A counting sort, on bins of leaves when there are few queries."""
    cdef int64_t i, place, shift = 0, n_leaves = search.tree.n_leaves
    while n_leaves >> shift > 4 * search.n_queries:
        shift += 1
    cdef int32_t* starts = <int32_t*>allocate_zeros(job, 4 * ((n_leaves >> shift) + 2))
    cdef int32_t* homes = <int32_t*>allocate(job, 4 * search.n_queries)
    if job.status:
        return
    for i in range(search.n_queries):
        starts[(search.homes[i] >> shift) + 1] += 1
    for i in range(n_leaves >> shift):
        starts[i + 1] += starts[i]
    for i in range(search.n_queries):
        place = starts[search.homes[i] >> shift]
        starts[search.homes[i] >> shift] += 1
        search.which[place], homes[place] = <int32_t>i, search.homes[i]
    release(job, search.homes)
    search.homes = homes


cdef void search_others(
    Job* job, const Tree* tree, const Rows* queries, Reducer reducer
) noexcept nogil:
    """Queries rows of another set, which must have the scale of the tree's."""
    cdef Search search
    if queries.n_rows == 0:
        return
    search.job, search.tree, search.reducer, search.source = job, tree, reducer, queries
    search.n_queries = queries.n_rows
    search.which = <int32_t*>allocate(job, 4 * queries.n_rows)
    search.homes = <int32_t*>allocate(job, 4 * queries.n_rows)
    run(job, locate_task, &search, ceil_div(queries.n_rows, QUERIES_PER_LOCATING_TASK),
        queries.n_rows * (100 + 4.0 * queries.n_columns))
    if queries.n_rows > TILE and tree.method != BRUTE:
        order_by_home(job, &search)
    run_search(job, &search)
