"""The reducer that keeps weighted sums of each point's edges, and perhaps its neighbours."""

from libc.float cimport DBL_MIN
from libc.math cimport pow, sqrt
from libc.string cimport memcpy, memset

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail
from .kernels cimport simd
from .neighborhoods cimport count_distinct, reduce_neighborhoods
from .points cimport list_distinct
from .reducer cimport COUNTER_SPACING, Reducer
from .sorting cimport sort, sort_scratch_bytes
from .ties cimport count_ties, share_tied


cdef struct Collection:
    Job* job
    EdgeRule rule
    Edges edges
    char* scratch
    int64_t scratch_bytes
    int64_t* n_tied


cdef void raise_to(double* squared, int64_t n, double gamma, double unit) noexcept nogil:
    """Turns sorted squared distances into lengths."""
    cdef int64_t i
    if gamma == 0:
        simd.logarithms(squared, n, 1 / (sqrt(squared[0]) * sqrt(squared[n - 1])), squared)
        for i in range(n):
            squared[i] *= 0.5
        return
    for i in range(n):
        squared[i] = sqrt(squared[i]) * unit
    if gamma == 2:
        for i in range(n):
            squared[i] *= squared[i]
    elif gamma != 1:
        for i in range(n):
            squared[i] = pow(squared[i], gamma)


cdef void add_edges(
    const EdgeRule* rule, double* squared, double unit, double* sums
) noexcept nogil:
    """Adds a point's sums from sorted squared distances, which become lengths. May overrun."""
    raise_to(squared, rule.depth, rule.gamma, unit)
    add_lengths(rule, squared, sums)


cdef void add_lengths(const EdgeRule* rule, const double* lengths, double* sums) noexcept nogil:
    cdef int64_t rank, q, n = rule.n_sums
    cdef double even, odd
    for q in range(n):
        even, odd = 0, 0
        for rank in range(0, rule.depth - 1, 2):
            even += rule.weights[rank * n + q] * lengths[rank]
            odd += rule.weights[(rank + 1) * n + q] * lengths[rank + 1]
        if rule.depth & 1:
            even += rule.weights[(rule.depth - 1) * n + q] * lengths[rule.depth - 1]
        sums[q] += even + odd


cdef void keep_edges(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    cdef Collection* collection = <Collection*>state
    cdef const Edges* edges = &collection.edges
    cdef int64_t i, point = row if edges.points == NULL else edges.points[row]
    cdef int64_t n_listed = edges.n_listed, n_sums = collection.rule.n_sums
    cdef double* lengths = <double*>(collection.scratch + thread * collection.scratch_bytes)
    sort(squared, rows if n_listed else NULL, n, lengths)
    if squared[1] < DBL_MIN:
        fail(collection.job, RANGE_TOO_WIDE)
        return
    collection.n_tied[thread * COUNTER_SPACING] += count_ties(squared, n)
    for i in range(n_listed):
        edges.lists[point * n_listed + i] = (
            rows[i] if edges.points == NULL else edges.points[rows[i]])
    if n_sums:
        memset(edges.sums + point * n_sums, 0, 8 * n_sums)
        memcpy(lengths, squared, 8 * n)
        add_edges(&collection.rule, lengths + 1, edges.unit, edges.sums + point * n_sums)
    if edges.lengths != NULL:
        memcpy(edges.lengths + point * n_listed, lengths, 8 * n_listed)


cdef void number_points(Job* job, const Neighborhoods* source, Edges* edges) noexcept nogil:
    cdef int64_t point
    cdef int32_t* numbers = <int32_t*>allocate(job, 4 * source.n_rows)
    edges.n_points = count_distinct(source)
    if edges.n_points == source.n_rows:
        edges.rows, edges.points = numbers, NULL
    else:
        edges.rows, edges.points = list_distinct(job, source.points), numbers
    if not job.status:
        for point in range(edges.n_points):
            numbers[point if edges.points == NULL else edges.rows[point]] = <int32_t>point


cdef Edges collect_edges(
    Job* job, Neighborhoods* source, EdgeRule rule, int64_t n_listed, bint with_lengths
) noexcept nogil:
    """Lengths need a rule as deep as the lists. With nothing to keep, there is no search."""
    cdef int64_t i, n = max(rule.depth + 1, n_listed)
    cdef Collection collection
    cdef Edges* edges = &collection.edges
    memset(edges, 0, sizeof(Edges))
    number_points(job, source, edges)
    edges.n_listed = n_listed
    # Powers of distances could overflow, which their ratios to the largest value cannot.
    edges.unit = 1 if source.points == NULL else 1 / source.points.largest
    edges.sums = <double*>allocate(job, 8 * edges.n_points * rule.n_sums)
    if n_listed:
        edges.lists = <int32_t*>allocate(job, 4 * edges.n_points * n_listed)
        edges.order = <int32_t*>allocate(job, 4 * edges.n_points)
    if with_lengths:
        edges.lengths = <double*>allocate(job, 8 * edges.n_points * n_listed)
    collection.job, collection.rule, collection.scratch_bytes = job, rule, sort_scratch_bytes(n)
    collection.scratch = <char*>allocate(job, job.n_threads * collection.scratch_bytes)
    collection.n_tied = <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads)
    if job.status or n < 2:
        return edges[0]
    if n_listed:
        memcpy(edges.order, edges.rows, 4 * edges.n_points)
    reduce_neighborhoods(job, source, Reducer(keep_edges, &collection, n, NULL), edges.order)
    if n_listed and edges.points != NULL:
        for i in range(edges.n_points):
            edges.order[i] = edges.points[edges.order[i]]
    edges.tied_share = share_tied(job, collection.n_tied, edges.n_points, n)
    return edges[0]
