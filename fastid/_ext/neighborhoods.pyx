"""Feeds an estimator's reducer, from a new search or from one that has been done."""

from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from .dense cimport dense_pays, reduce_densely
from .job cimport allocate, allocate_zeros, release, release_since, run, size_job
from .kernels cimport OVERRUN, ceil_div, scramble
from .matrix cimport reduce_matrix
from .plan cimport plan_search
from .points cimport list_distinct
from .search cimport search_own
from .tree cimport AUTO, BRUTE, Tree


cdef enum:
    ROWS_PER_TASK = 256


cdef struct Replay:
    const Neighborhoods* source
    const uint8_t* chosen
    Reducer reducer
    double* scratch  # for each thread, room for a list of distances and one of rows


cdef Neighborhoods search_of(const Points* points) noexcept nogil:
    """A new search, for all the distinct rows."""
    return Neighborhoods(
        points=points, method=AUTO, stored=NULL, stored_rows=NULL, stored_scale=points.rows.scale,
        n_stored=0, n_rows=points.rows.n_rows, n_queries=points.n_distinct, seed=0,
        work=Work(0, 0))


cdef int64_t count_distinct(const Neighborhoods* source) noexcept nogil:
    return source.n_rows if source.points == NULL else source.points.n_distinct


cdef void size_for(Job* job, const Neighborhoods* source, int64_t k) noexcept nogil:
    size_job(job, source.n_rows, 0 if source.points == NULL else source.points.rows.n_columns, k)


cdef uint8_t* choose_queries(Job* job, const Neighborhoods* source) noexcept nogil:
    """Flags a random sample of the distinct rows (Floyd's method). NULL stands for all."""
    cdef int64_t last, row, n_distinct = count_distinct(source)
    cdef int32_t* distinct = NULL
    if source.n_queries == n_distinct:
        return NULL
    if n_distinct < source.n_rows:
        distinct = list_distinct(job, source.points)
    cdef uint8_t* chosen = <uint8_t*>allocate_zeros(job, source.n_rows)
    if job.status:
        return NULL
    for last in range(n_distinct - source.n_queries, n_distinct):
        row = scramble(source.seed + last) % (last + 1)
        if chosen[row if distinct == NULL else distinct[row]]:
            row = last
        chosen[row if distinct == NULL else distinct[row]] = True
    release(job, distinct)
    return chosen


cdef void replay_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Replay* replay = <Replay*>context
    cdef const Neighborhoods* source = replay.source
    cdef int64_t row, i, k = replay.reducer.k
    cdef double* squared = replay.scratch + 2 * thread * (k + OVERRUN)
    cdef int32_t* rows = NULL if source.stored_rows == NULL else <int32_t*>(squared + k + OVERRUN)
    cdef const double* distances
    for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, source.n_rows)):
        if source.points != NULL and source.points.twins[row] != row:
            continue
        if replay.chosen == NULL or replay.chosen[row]:
            distances = source.stored + row * source.n_stored
            squared[0] = 0
            for i in range(1, k):
                squared[i] = (distances[i - 1] * source.stored_scale) ** 2
            if rows != NULL:
                rows[0] = <int32_t>row
                memcpy(rows + 1, source.stored_rows + row * source.n_stored, 4 * (k - 1))
            replay.reducer.reduce(replay.reducer.state, thread, row, squared, rows, k)


cdef void reduce_neighborhoods(
    Job* job, Neighborhoods* source, Reducer reducer, int32_t* order=NULL
) noexcept nogil:
    """The reducer is sure to get row numbers only if `order` is given.

    That lists the distinct rows, and is rearranged to keep near ones together if possible.
    Without it, distances may be right to only twelve digits, and the reducer has no bounds.
    """
    cdef void* mark = job.blocks
    cdef const uint8_t* chosen = choose_queries(job, source)
    cdef Replay replay
    cdef Tree tree
    if source.stored != NULL and reducer.bounds == NULL:
        replay = Replay(source, chosen, reducer,
                        <double*>allocate(job, 16 * job.n_threads * (reducer.k + OVERRUN)))
        run(job, replay_rows, &replay, ceil_div(source.n_rows, ROWS_PER_TASK),
            10.0 * source.n_rows * reducer.k)
    elif source.points.are_distances:
        source.method = BRUTE
        source.work.n_distances = source.n_queries * source.points.n_distinct
        reduce_matrix(job, source.points, chosen, reducer)
    elif source.method == AUTO and order == NULL and dense_pays(source.points, reducer.k):
        source.method = BRUTE
        source.work.n_distances = source.n_queries * source.points.n_distinct
        reduce_densely(job, source.points, chosen, reducer)
    else:
        plan_search(job, &tree, source.points, source.method, reducer.k, source.n_queries)
        source.work = search_own(job, &tree, chosen, reducer)
        source.method = tree.method
        if order != NULL and not job.status:
            memcpy(order, tree.order, 4 * tree.n_rows)
    release_since(job, mark)
