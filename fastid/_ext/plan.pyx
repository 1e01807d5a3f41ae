"""Chooses the method, and how many axes a tree keeps, from a trial on the data.

Costs are counts of work weighted into rough cycles a query. Nothing is timed, so
the choice is the same on every run.
"""

from libc.math cimport INFINITY, log
from libc.stdint cimport int32_t

from .candidates cimport lanes_for
from .frame cimport MOST_ROTATED_AXES, fill_tile, tile_norms
from .job cimport allocate, release, release_since
from .kernels cimport TILE, Stage, first_lanes, simd
from .pairs cimport pairs_pay
from .points cimport list_distinct
from .tree cimport AUTO, BRUTE, HEAD_AXES, KD_TREE, build_tree, choose_axes, leaf_count, start_tree
from .walk cimport Walker, start_walkers, walk

import os
from libc.stdio cimport printf
cdef bint VERBOSE = "T_V" in os.environ
cdef int64_t HEAD = int(os.environ.get("T_HEAD", 0))


cdef enum:
    TRIAL_BATCHES = 12


cdef struct Cost:
    double scanning
    double measuring  # beyond the k that any method measures


cdef double brute_cost(const Tree* tree, int64_t k, int64_t n_queries) noexcept nogil:
    cdef double cost = tree.n_rows * (0.4 + tree.rows.n_columns / 14.0)
    if n_queries == tree.n_rows and pairs_pay(tree, k):
        cost *= 0.55
    return cost + (300 + 6 * k) * log(1.0 + tree.n_rows / <double>k)


cdef double building_cost(const Tree* tree, int64_t n_axes, int64_t n_queries) noexcept nogil:
    cdef double n_columns = tree.rows.n_columns, width = min(<double>n_axes, n_columns)
    cdef double rotating = n_columns * width * (min(tree.n_rows, 4 * n_axes) + 2 * width)
    return (tree.n_rows * (150 + n_columns * (4 + width / 6)) + rotating) / n_queries


cdef Cost try_tree(Job* job, const Tree* tree, int64_t k, double budget) noexcept nogil:
    """Searches for a few queries, stopping early if they are far over budget."""
    cdef void* mark = job.blocks
    cdef int64_t n_lanes = min(lanes_for(k), 1 + tree.n_rows // 2048)
    cdef Walker** walkers = start_walkers(job, tree, k, n_lanes, 0)
    cdef int32_t homes[TILE]
    cdef int64_t batch, lane, leaf, count, n_queries = 0
    cdef Cost cost = Cost(0, 0)
    cdef Walker* walker
    for batch in range(TRIAL_BATCHES):
        if job.status or (cost.scanning + cost.measuring) * batch > budget * TRIAL_BATCHES:
            break
        walker = walkers[0]
        leaf = (2 * (5 * batch % TRIAL_BATCHES) + 1) * tree.n_leaves // (2 * TRIAL_BATCHES)
        count = min(n_lanes, leaf_count(tree, leaf))
        for lane in range(count):
            homes[lane] = <int32_t>leaf
        walk(walker, tree, tree.rows, tree.order + leaf * TILE, homes, count)
        n_queries += count
        cost.scanning = ((2.5 * walker.n_pair_axes + 25 * walker.n_pairs) / n_queries
                         + walker.n_nodes * (2 + tree.n_guides / 4.0) / (batch + 1))
        cost.measuring = ((<double>walker.ruler.n_measured / n_queries - k)
                          * (40 + tree.rows.n_columns / 1.5))
    if VERBOSE:
        printf("axes %ld scan %.0f measure %.0f budget %.0f\n", tree.frame.n_axes, cost.scanning, cost.measuring, budget)
    release_since(job, mark)
    return cost


cdef bint products_suffice(Job* job, const Tree* tree) noexcept nogil:
    """False if the error of keys from products would swamp many pairs of a sample."""
    cdef int32_t which[TILE]
    cdef float keys[TILE * TILE]
    cdef double norms[TILE]
    cdef float limits[TILE]
    cdef int64_t lane, i, n_close = 0
    cdef Stage stage
    if tree.n_rows <= 8 * TILE:
        return True
    cdef float* tile = <float*>allocate(job, 4 * tree.frame.tile_size)
    if job.status:
        return True
    for lane in range(TILE):
        which[lane], limits[lane] = tree.order[lane * tree.n_rows // TILE], 0
    fill_tile(&tree.frame, tree.rows, which, TILE, tile)
    tile_norms(&tree.frame, tile, norms)
    stage = Stage(tile, tile, NULL, NULL, tile, tree.frame.n_axes, True)
    simd.scan_by_differences(&stage, first_lanes(TILE), limits, keys)
    for i in range(TILE * TILE):
        n_close += keys[i] <= 300 * tree.frame.key_error * norms[i // TILE] ** 2
    release(job, tile)
    return n_close < TILE + TILE // 2


cdef bint grow_tree(
    Job* job, Tree* tree, Method method, int64_t k, int64_t n_queries, double budget
) noexcept nogil:
    """Builds a tree, unless it turns out to cost more than the budget."""
    cdef int64_t n_columns = tree.rows.n_columns, n_axes = HEAD_AXES
    cdef double wider
    cdef Cost cost
    if HEAD:
        n_axes = HEAD
    if budget < 3 * building_cost(tree, n_axes, n_queries):
        return False
    while True:
        # Axes that hold little of the variance can rule out few points.
        if choose_axes(job, tree, n_axes) < 0.5 and budget != INFINITY:
            return False
        build_tree(job, tree, method)
        if HEAD or budget == INFINITY and not tree.frame.partial:
            return True
        cost = try_tree(job, tree, k, budget)
        if job.status or n_axes >= min(n_columns, <int64_t>MOST_ROTATED_AXES):
            break
        n_axes = MOST_ROTATED_AXES if cost.measuring > 8 * cost.scanning else 2 * n_axes
        wider = 1.5 * cost.scanning + 0.2 * cost.measuring + building_cost(tree, n_axes, n_queries)
        if wider > min(0.9 * (cost.scanning + cost.measuring), budget):
            break
    return cost.scanning + cost.measuring < budget


cdef void plan_search(
    Job* job, Tree* tree, const Points* points, Method method, int64_t k, int64_t n_queries
) noexcept nogil:
    """Builds what will best serve `n_queries` searches for k of the distinct points."""
    cdef int32_t* order = list_distinct(job, points)
    if job.status:
        return
    start_tree(job, tree, &points.rows, order, points.n_distinct, points.largest)
    if method == AUTO:
        if grow_tree(job, tree, KD_TREE, k, n_queries, brute_cost(tree, k, n_queries)):
            return
    elif method != BRUTE:
        grow_tree(job, tree, method, k, n_queries, INFINITY)
        return
    build_tree(job, tree, BRUTE)
    tree.products_suffice = products_suffice(job, tree)
