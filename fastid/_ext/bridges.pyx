"""Exact spanning trees of subsamples of a large set.

Where a component's lists of neighbours run out, the nearest point outside it is searched for.
"""

from libc.float cimport DBL_MAX
from libc.math cimport sqrt
from libc.stdint cimport int32_t, int64_t

from .candidates cimport Outside
from .job cimport allocate, run, stopped
from .kernels cimport TILE, ceil_div
from .matrix cimport read_distances
from .neighborhoods cimport size_for
from .plan cimport plan_search
from .points cimport Points, list_distinct
from .spanning cimport (
    Forest, Links, follow_links, join_components, plant, start_forest, sum_edges)
from .tree cimport AUTO, Tree
from .walk cimport walk
from .walkers cimport Walker, start_walkers


cdef enum:
    POINTS_PER_TASK = 1024


cdef struct Desk:
    # One thread's memory.
    Forest forest
    int32_t* firsts  # for each component, and
    int32_t* nexts  # for each point: a chain of the points that must search
    double* distances  # a row of a matrix


cdef struct Spanning:
    Job* job
    const Neighborhoods* source
    const Draws* draws
    Tree tree  # points are its positions. For a matrix it has only `order`
    int32_t* positions  # of each row
    Links links
    Desk* desks
    Walker** walkers
    double* logs


cdef void copy_links(void* context, int64_t task, int thread) noexcept nogil:
    cdef Spanning* spanning = <Spanning*>context
    cdef const Neighborhoods* source = spanning.source
    cdef Links* links = &spanning.links
    cdef int64_t point, rank, entry, n = links.n_points
    for point in range(task * POINTS_PER_TASK, min((task + 1) * POINTS_PER_TASK, n)):
        for rank in range(links.depth):
            entry = spanning.tree.order[point] * source.n_stored + rank
            links.others[rank * n + point] = spanning.positions[source.stored_rows[entry]]
            links.lengths[rank * n + point] = source.stored[entry] * source.stored_scale


cdef inline void offer(
    Forest* forest, int32_t point, double length, int32_t other
) noexcept nogil:
    """Takes the nearest point outside, or with `other` negative, a distance that has none."""
    cdef int32_t own = forest.labels[point]
    forest.clear[point] = length
    if other >= 0 and length < forest.shortest[own]:
        forest.shortest[own], forest.targets[own] = length, forest.labels[other]


cdef void scan_matrix(const Spanning* spanning, Desk* desk, int32_t point) noexcept nogil:
    cdef const Points* points = spanning.source.points
    cdef const int32_t* labels = desk.forest.labels
    cdef const int32_t* rows = spanning.tree.order
    cdef const double* distances = read_distances(
        spanning.job, points, rows[point], NULL, points.rows.n_rows, desk.distances)
    cdef double shortest = DBL_MAX
    cdef int32_t other, nearest = -1
    for other in range(points.n_distinct):
        if distances[rows[other]] < shortest and 0 <= labels[other] != labels[point]:
            shortest, nearest = distances[rows[other]], other
    offer(&desk.forest, point, shortest, nearest)


cdef void search_tree(
    const Spanning* spanning, Forest* forest, Walker* walker, const int32_t* points, int64_t count
) noexcept nogil:
    cdef int32_t rows[TILE]
    cdef int32_t homes[TILE]
    cdef int32_t lane, row, own = forest.labels[points[0]]
    cdef double shortest = forest.shortest[own]
    cdef Outside outside = Outside(
        forest.labels, spanning.tree.order, own, min(shortest * shortest, DBL_MAX))
    for lane in range(count):
        rows[lane], homes[lane] = spanning.tree.order[points[lane]], points[lane] // TILE
    walker.batch.outside = &outside
    walk(walker, &spanning.tree, spanning.tree.rows, rows, homes, count)
    for lane in range(count):
        row = walker.batch.best_rows[lane]
        offer(forest, points[lane], shortest if row < 0 else sqrt(walker.batch.best_squared[lane]),
              -1 if row < 0 else spanning.positions[row])


cdef void search_outside(const Spanning* spanning, int thread, int32_t own) noexcept nogil:
    """Makes a component's shortest edge certain."""
    cdef Desk* desk = spanning.desks + thread
    cdef Forest* forest = &desk.forest
    cdef int32_t batch[TILE]
    cdef int32_t point = desk.firsts[own]
    cdef int64_t count = 0, size = 1 if spanning.source.points.are_distances else TILE
    while point >= 0 and not spanning.job.status:
        batch[count] = point
        count += forest.clear[point] < forest.shortest[own]
        point = desk.nexts[point]
        if count == size or (count and point < 0):
            if spanning.source.points.are_distances:
                scan_matrix(spanning, desk, batch[0])
            else:
                search_tree(spanning, forest, spanning.walkers[thread], batch, count)
            stopped(spanning.job, thread)
            count = 0
    forest.unseen[own] = forest.shortest[own]


cdef void search_unsure(const Spanning* spanning, int thread) noexcept nogil:
    """For all but the largest component, which the others will reach."""
    cdef Desk* desk = spanning.desks + thread
    cdef Forest* forest = &desk.forest
    cdef int32_t point, own, largest = forest.roots[0]
    cdef int64_t i
    for i in range(forest.n_roots):
        own = forest.roots[i]
        desk.firsts[own] = -1
        largest = own if forest.sizes[own] > forest.sizes[largest] else largest
    for i in range(forest.n_members):
        point = forest.members[i]
        own = forest.labels[point]
        if forest.cursors[point] == spanning.links.depth and own != largest:
            desk.nexts[point], desk.firsts[own] = desk.firsts[own], point
    for i in range(forest.n_roots):
        own = forest.roots[i]
        if own != largest and forest.unseen[own] < forest.shortest[own]:
            search_outside(spanning, thread, own)


cdef void span_draw(void* context, int64_t draw, int thread) noexcept nogil:
    cdef Spanning* spanning = <Spanning*>context
    cdef Forest* forest = &spanning.desks[thread].forest
    plant(forest, &spanning.links, spanning.draws, draw)
    while forest.n_roots > 1:
        # Searching is put off while a fair share of the components can join without it.
        if 4 * follow_links(forest, &spanning.links) > 3 * forest.n_roots:
            search_unsure(spanning, thread)
        if stopped(spanning.job, thread):
            return
        join_components(forest)
    sum_edges(forest, spanning.draws, 1 / spanning.source.stored_scale,
              spanning.logs + draw * spanning.draws.n_powers)


cdef void start_links(Job* job, Spanning* spanning, const int32_t* distinct) noexcept nogil:
    cdef const Neighborhoods* source = spanning.source
    cdef int64_t i, n = source.points.n_distinct, depth = source.n_stored
    cdef int32_t* numbers = <int32_t*>allocate(job, 4 * n)
    spanning.positions = <int32_t*>allocate(job, 4 * source.n_rows)
    spanning.links = Links(<int32_t*>allocate(job, 4 * n * depth),
                           <double*>allocate(job, 8 * n * depth), depth, n, numbers)
    if job.status:
        return
    for i in range(n):
        spanning.positions[spanning.tree.order[i]] = <int32_t>i
    for i in range(n):
        numbers[spanning.positions[distinct[i]]] = <int32_t>i
    run(job, copy_links, spanning, ceil_div(n, POINTS_PER_TASK), 5.0 * n * depth)


cdef void find_tree_lengths(
    Job* job, const Neighborhoods* source, const Draws* draws, double* logs
) noexcept nogil:
    """Fills [draw][power] as sum_edges does. `source` has points, and a stored search of them."""
    cdef const Points* points = source.points
    cdef int64_t thread, n = points.n_distinct
    cdef double cycles = 200.0 * n * draws.n_draws
    cdef Spanning spanning
    cdef Desk* desk
    size_for(job, source, 3 * draws.n_draws)
    spanning.job, spanning.source, spanning.draws, spanning.logs = job, source, draws, logs
    cdef int32_t* distinct = list_distinct(job, points)
    spanning.tree.order = distinct
    if not points.are_distances:
        plan_search(job, &spanning.tree, points, AUTO, 2, n * draws.n_draws)
        if not job.status:
            spanning.walkers = start_walkers(job, &spanning.tree, 1, TILE, cycles)
    start_links(job, &spanning, distinct)
    spanning.desks = <Desk*>allocate(job, job.n_threads * sizeof(Desk))
    for thread in range(0 if job.status else job.n_threads):
        desk = spanning.desks + thread
        start_forest(job, &desk.forest, n)
        desk.firsts, desk.nexts = <int32_t*>allocate(job, 4 * n), <int32_t*>allocate(job, 4 * n)
        desk.distances = <double*>allocate(job, 8 * source.n_rows * points.are_distances)
    job.progress_span = 1 - job.progress
    run(job, span_draw, &spanning, draws.n_draws, cycles)
