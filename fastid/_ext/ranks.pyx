"""Reducers of plain distances: those at some ranks, whole lists, and counts within two radii."""

from libc.float cimport DBL_MIN
from libc.math cimport INFINITY, nextafter, sqrt
from libc.string cimport memcpy

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail
from .neighborhoods cimport count_distinct, reduce_neighborhoods, size_for
from .points cimport list_distinct
from .reducer cimport COUNTER_SPACING
from .sorting cimport sort, sort_scratch_bytes
from .ties cimport count_ties, share_tied


cdef enum:
    COUNTING_K = 64


cdef struct Sorter:
    Job* job
    char* scratch
    int64_t scratch_bytes  # a thread
    int64_t* n_tied
    # Either some ranks are picked,
    const Ranks* ranks
    # or all are kept.
    double* distances
    int32_t* rows
    double unit
    bint with_repeats


cdef void pick_ranks(
    const Ranks* ranks, int64_t point, const double* squared, int64_t step
) noexcept nogil:
    """`squared` starts at the nearest other point, and its entries are `step` apart."""
    cdef int64_t i, rank
    cdef double distance
    for i in range(ranks.n_ranks):
        if ranks.ranks[i]:
            distance = sqrt(squared[(ranks.ranks[i] - 1) * step])
        else:
            distance = 0
            for rank in range(ranks.depth):
                distance += sqrt(squared[rank * step])
            distance /= ranks.depth
        ranks.out[i * ranks.n_points + point] = distance * ranks.unit


cdef double squared_bound(double radius) noexcept nogil:
    """A distance is below the radius just when its square, as it was summed, is below this."""
    cdef double bound = radius * radius
    while bound > 0 and sqrt(nextafter(bound, 0)) >= radius:
        bound = nextafter(bound, 0)
    while sqrt(bound) < radius:
        bound = nextafter(bound, INFINITY)
    return bound


cdef void reduce_exactly(
    Job* job, Neighborhoods* source, Reducer reducer, int32_t* order=NULL
) noexcept nogil:
    """With row numbers, and distances that are right to the last bit."""
    cdef int32_t* distinct = NULL if source.points == NULL else list_distinct(job, source.points)
    if order != NULL and distinct != NULL:
        memcpy(order, distinct, 4 * source.points.n_distinct)
    reduce_neighborhoods(job, source, reducer, distinct if order == NULL else order)


cdef void sort_row(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    cdef Sorter* sorter = <Sorter*>state
    cdef int64_t i, own = 0
    sort(squared, NULL if sorter.ranks != NULL else rows, n,
         sorter.scratch + thread * sorter.scratch_bytes)
    if squared[1] < DBL_MIN and not sorter.with_repeats:
        fail(sorter.job, RANGE_TOO_WIDE)
    if sorter.ranks != NULL:
        sorter.n_tied[thread * COUNTER_SPACING] += count_ties(squared, n)
        pick_ranks(sorter.ranks, row, squared + 1, 1)
        return
    while own < n - 1 and rows[own] != row:
        own += 1
    for i in range(n - 1):
        sorter.distances[row * (n - 1) + i] = sqrt(squared[i + 1]) * sorter.unit
    memcpy(sorter.rows + row * (n - 1), rows, 4 * own)
    memcpy(sorter.rows + row * (n - 1) + own, rows + own + 1, 4 * (n - 1 - own))


cdef Sorter start_sorter(Job* job, const Neighborhoods* source, int64_t k) noexcept nogil:
    size_for(job, source, k)
    return Sorter(job, <char*>allocate(job, job.n_threads * sort_scratch_bytes(k + 1)),
                  sort_scratch_bytes(k + 1),
                  <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads), NULL, NULL,
                  NULL, 1 / source.stored_scale, False)


cdef double find_ranks(Job* job, Neighborhoods* source, const Ranks* ranks) noexcept nogil:
    """Fills the entries of the distinct rows, and returns the share of ties."""
    cdef Sorter sorter = start_sorter(job, source, ranks.depth)
    sorter.ranks = ranks
    reduce_exactly(job, source, Reducer(sort_row, &sorter, ranks.depth + 1, NULL))
    if job.status:
        return 0
    return share_tied(job, sorter.n_tied, count_distinct(source), ranks.depth + 1)


cdef void keep_lists(
    Job* job, Neighborhoods* source, int64_t k, double* distances, int32_t* rows, int32_t* order
) noexcept nogil:
    """Fills the distinct rows' lines of two [n_rows][k] arrays, and their order of nearness."""
    cdef Sorter sorter = start_sorter(job, source, k)
    sorter.distances, sorter.rows = distances, rows
    sorter.with_repeats = source.points.are_distances
    reduce_exactly(job, source, Reducer(sort_row, &sorter, k + 1, NULL), order)


cdef void add_counts(
    void* state, int thread, int64_t row, double* counts, int32_t* rows, int64_t n
) noexcept nogil:
    cdef int64_t* totals = <int64_t*>state + thread * COUNTER_SPACING
    totals[0] += <int64_t>counts[0] - 1
    totals[1] += <int64_t>counts[1] - 1


cdef void count_pairs(
    Job* job, Neighborhoods* source, const double* radii, int64_t* counts
) noexcept nogil:
    """The ordered pairs of distinct rows that are nearer than each of two rising radii."""
    cdef double bounds[2]
    cdef int64_t i, thread, k = max(min(<int64_t>COUNTING_K, source.points.n_distinct), 2)
    size_for(job, source, k)
    cdef int64_t* totals = <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads)
    for i in range(2):
        bounds[i], counts[i] = squared_bound(radii[i] * source.stored_scale), 0
    reduce_exactly(job, source, Reducer(add_counts, totals, k, &bounds[0]))
    for thread in range(0 if job.status else job.n_threads):
        for i in range(2):
            counts[i] += totals[thread * COUNTER_SPACING + i]
