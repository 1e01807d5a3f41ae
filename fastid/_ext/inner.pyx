"""What a search gives of a whole set, for each of many small sets taken by itself.

Points are numbered set by set. A set's distances are all computed, in place of a search.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from .gather cimport Gathered, gather_distances, products_within, start_gathered
from .job cimport allocate, run, size_job, stopped
from .kernels cimport CHAIN, TILE, ceil_div, padded, simd
from .ranks cimport pick_ranks, squared_bound
from .shapes cimport measure_shape, shape_origin, shape_scratch_bytes
from .sorting cimport select_values
from .spanning cimport (
    Forest, Links, follow_links, join_components, plant, start_forest, sum_edges)


cdef enum:
    SETS_PER_TASK = 8
    STEPS_PER_LOOK = 16  # for Ctrl-C


cdef struct Desk:
    # One thread's memory.
    int thread
    Gathered distances
    double* nearest  # [rank][member]
    double* rest
    Gathered products
    int32_t* places
    double* scratch
    Forest forest
    Links links


cdef struct Visit:
    Job* job
    const Sets* sets
    void (*measure)(const Visit* visit, Desk* desk, int64_t index) noexcept nogil
    const void* request
    void* out
    Desk* desks


cdef void size_for_sets(Job* job, const Sets* sets, double cycles) noexcept nogil:
    """As size_job, for work that costs this much for each set."""
    size_job(job, <int64_t>min(sets.n_sets * cycles / 2000, 1e15), 0, 0)


cdef uint64_t sort_distances(Desk* desk, int64_t k, bint with_places) noexcept nogil:
    """Fills `nearest`. Returns the mask of the last bits, which then hold places in the set."""
    cdef Gathered* distances = &desk.distances
    cdef uint64_t tag = 0
    while with_places and tag < <uint64_t>distances.n - 1:
        tag = 2 * tag + 1
    simd.least(distances.matrix, distances.n, distances.stride, k, tag, desk.rest, desk.nearest)
    return tag


cdef inline int32_t place_of(
    const Desk* desk, int64_t rank, int64_t member, uint64_t tag
) noexcept nogil:
    return <int32_t>((<uint64_t*>desk.nearest)[rank * desk.distances.stride + member] & tag)


cdef void visit_sets(void* context, int64_t task, int thread) noexcept nogil:
    cdef Visit* visit = <Visit*>context
    cdef const Sets* sets = visit.sets
    cdef int64_t index
    for index in range(task * SETS_PER_TASK, min((task + 1) * SETS_PER_TASK, sets.n_sets)):
        gather_distances(&visit.desks[thread].distances, sets.lists + index * sets.size)
        if stopped(visit.job, thread):
            return
        visit.measure(visit, visit.desks + thread, index)


cdef double start_desks(Job* job, Visit* visit, int64_t k, double cycles) noexcept nogil:
    """Returns the cost of the visit, given what `measure` adds to each set's sorting."""
    cdef int64_t thread, n = visit.sets.size
    cdef Desk* desk
    cycles += n * n * (2 + (k + visit.sets.points.rows.n_columns / 4.0) / 8)
    size_for_sets(job, visit.sets, cycles)
    visit.desks = <Desk*>allocate(job, job.n_threads * sizeof(Desk))
    for thread in range(0 if job.status else job.n_threads):
        desk = visit.desks + thread
        desk.thread = <int>thread
        start_gathered(job, &desk.distances, visit.sets.points, n)
        desk.nearest = <double*>allocate(job, 8 * (k + CHAIN) * padded(n))
        desk.rest = <double*>allocate(job, 8 * (n + CHAIN) * simd.n_doubles)
    return cycles * visit.sets.n_sets


cdef void run_visit(Job* job, Visit* visit, double cycles) noexcept nogil:
    run(job, visit_sets, visit, ceil_div(visit.sets.n_sets, SETS_PER_TASK), cycles)


cdef void measure_ranks(const Visit* visit, Desk* desk, int64_t index) noexcept nogil:
    cdef const Ranks* ranks = <const Ranks*>visit.request
    cdef int64_t member, n = visit.sets.size
    sort_distances(desk, ranks.depth, False)
    for member in range(n):
        pick_ranks(ranks, index * n + member, desk.nearest + member, desk.distances.stride)


cdef void find_inner_ranks(Job* job, const Sets* sets, const Ranks* ranks) noexcept nogil:
    cdef Visit visit = Visit(job, sets, measure_ranks, ranks, NULL, NULL)
    run_visit(job, &visit, start_desks(job, &visit, ranks.depth, 0))


cdef double median_distance(double* squared, int64_t n) noexcept nogil:
    cdef int64_t i
    cdef double below = 0
    select_values(squared, n, n // 2)
    for i in range(n // 2 + n % 2):
        below = max(below, squared[i])
    return sqrt(below) + (sqrt(squared[n // 2]) - sqrt(below)) / 2


cdef void measure_pairs(const Visit* visit, Desk* desk, int64_t index) noexcept nogil:
    cdef const int64_t* ranks = <const int64_t*>visit.request
    cdef double* out = <double*>visit.out + 4 * index
    cdef int64_t* counts = <int64_t*>desk.nearest
    cdef int64_t i, member, total, n = visit.sets.size, stride = desk.distances.stride
    cdef double bounds[2]
    sort_distances(desk, ranks[1], False)
    for i in range(2):
        out[i] = median_distance(desk.nearest + (ranks[i] - 1) * stride, n)
        bounds[i] = squared_bound(out[i])
        out[i] /= visit.sets.points.rows.scale
    memset(counts, 0, 16 * stride)
    simd.count_below(desk.distances.matrix, n, n, stride, bounds, 2, counts)
    for i in range(2):
        total = 0
        for member in range(n):
            total += counts[i * stride + member]
        out[2 + i] = total


cdef void count_inner_pairs(
    Job* job, const Sets* sets, const int64_t* ranks, double* out
) noexcept nogil:
    """For each set: the median distances at two rising ranks, then count_pairs' counts for them."""
    cdef Visit visit = Visit(job, sets, measure_pairs, ranks, out, NULL)
    run_visit(job, &visit, start_desks(job, &visit, ranks[1], 0))


cdef void measure_shapes(const Visit* visit, Desk* desk, int64_t index) noexcept nogil:
    cdef const Shape* shape = <const Shape*>visit.request
    cdef uint64_t tag = sort_distances(desk, shape.k, True)
    cdef int64_t member, rank, n = visit.sets.size
    for member in range(n):
        if member % STEPS_PER_LOOK == 0 and stopped(visit.job, desk.thread):
            return
        for rank in range(shape.k):
            desk.places[rank] = place_of(desk, rank, member, tag)
        products_within(&desk.products, &desk.distances,
                        shape_origin(shape, member, desk.places), desk.places)
        measure_shape(shape, &desk.products, index * n + member, desk.scratch)


cdef void find_inner_shapes(Job* job, const Sets* sets, const Shape* shape) noexcept nogil:
    cdef Visit visit = Visit(job, sets, measure_shapes, shape, NULL, NULL)
    cdef double cycles = start_desks(job, &visit, shape.k, 8.0 * sets.size * shape.k * shape.k)
    cdef int64_t thread
    for thread in range(0 if job.status else job.n_threads):
        start_gathered(job, &visit.desks[thread].products, sets.points, shape.k)
        visit.desks[thread].places = <int32_t*>allocate(job, 4 * (shape.k + TILE))
        visit.desks[thread].scratch = <double*>allocate(job, shape_scratch_bytes(shape))
    run_visit(job, &visit, cycles)


cdef void measure_trees(const Visit* visit, Desk* desk, int64_t index) noexcept nogil:
    cdef const Draws* draws = <const Draws*>visit.request
    cdef int64_t member, rank, draw, n = visit.sets.size
    cdef uint64_t tag = sort_distances(desk, n - 1, True)
    cdef int32_t other
    for rank in range(n - 1):
        for member in range(n):
            other = desk.links.others[rank * n + member] = place_of(desk, rank, member, tag)
            desk.links.lengths[rank * n + member] = sqrt(
                desk.distances.matrix[other * desk.distances.stride + member])
    for draw in range(draws.n_draws):
        if draw % STEPS_PER_LOOK == 0 and stopped(visit.job, desk.thread):
            return
        plant(&desk.forest, &desk.links, draws, draw)
        # Whole lists never run out while there is another component.
        while desk.forest.n_roots > 1:
            follow_links(&desk.forest, &desk.links)
            join_components(&desk.forest)
        sum_edges(&desk.forest, draws, 1 / visit.sets.points.rows.scale,
                  <double*>visit.out + (index * draws.n_draws + draw) * draws.n_powers)


cdef void find_inner_tree_lengths(
    Job* job, const Sets* sets, const Draws* draws, double* logs
) noexcept nogil:
    """As find_tree_lengths, with the same draws from every set."""
    cdef int64_t thread, n = sets.size
    cdef Visit visit = Visit(job, sets, measure_trees, draws, logs, NULL)
    cdef double cycles = start_desks(job, &visit, n, 200.0 * n * draws.n_draws)
    for thread in range(0 if job.status else job.n_threads):
        start_forest(job, &visit.desks[thread].forest, n)
        visit.desks[thread].links = Links(
            <int32_t*>allocate(job, 4 * n * n), <double*>allocate(job, 8 * n * n), n - 1, n, NULL)
    run_visit(job, &visit, cycles)
