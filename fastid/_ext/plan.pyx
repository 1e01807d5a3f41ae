"""Chooses the method from a trial on the data.

Costs are counts of work weighted into rough cycles a query. Nothing is timed, so
the choice is the same on every run. The weights were fitted on AVX2, with
`make compare ARGS=methods`.
"""

from libc.math cimport log
from libc.stdint cimport int32_t

from .candidates cimport lanes_for
from .frame cimport Rounding, bound_rounding, fill_tile, set_axes, set_sketched
from .job cimport allocate, release, release_since
from .kernels cimport TILE, Stage, ceil_div, first_lanes, simd
from .pairs cimport pairs_pay
from .points cimport list_distinct
from .sorting cimport select_values
from .tree cimport (
    BALL_TREE, BRUTE, KD_TREE, build_tree, choose_axes, head_axes, leaf_count, start_tree)
from .walk cimport walk
from .walkers cimport Walker, start_walkers


cdef enum:
    TRIAL_BATCHES = 12
    THINNING = 8  # of the rows, for a trial that must be cheaper than building
    FEWEST_THINNED_ROWS = 3000
    FEWEST_SKETCHED_COLUMNS = 32


cdef double brute_cost(const Tree* tree, int64_t k, int64_t n_queries) noexcept nogil:
    cdef int64_t n_columns = tree.rows.n_columns
    cdef bint sketched = n_columns >= FEWEST_SKETCHED_COLUMNS and simd.sketches_pay
    cdef double cost = tree.n_rows * (0.5 + n_columns / (18.0 if sketched else 12.0))
    if n_queries == tree.n_rows and pairs_pay(tree, k):
        cost = cost / 2 + 0.5 * tree.n_rows
    # Rows come in no order, so the lists are cut back more often than in a tree.
    return cost + (300 + 12 * k) * log(1.0 + tree.n_rows / (4.0 * k))


cdef double building_cost(const Tree* tree, int64_t n_queries) noexcept nogil:
    cdef double n_columns = tree.rows.n_columns, n_axes = head_axes(tree.rows.n_columns)
    cdef double rotating = 20_000 + 15 * (n_columns + 10) * n_axes * (n_axes + 16)
    return (tree.n_rows * (100 + n_columns * (4 + n_axes / 3)) + rotating) / n_queries


cdef double tree_cost(Job* job, const Tree* tree, int64_t k, double budget) noexcept nogil:
    """Searches for a few queries, stopping early once the cost is clearly over or under budget."""
    cdef void* mark = job.blocks
    cdef int64_t n_lanes = min(lanes_for(k), 2 + tree.n_rows // 2048)
    cdef Walker** walkers = start_walkers(job, tree, k, n_lanes, 0)
    cdef int32_t homes[TILE]
    cdef int64_t batch, lane, leaf, count, n_queries = 0, n_columns = tree.rows.n_columns
    cdef double margin, cost = 0
    cdef Walker* walker
    for batch in range(TRIAL_BATCHES):
        margin = TRIAL_BATCHES / max(batch, 1.0)
        if job.status or (batch >= 3 and not 1 / margin < cost / budget < margin):
            break
        walker = walkers[0]
        # Strides of five spread even the first few trials over the tree.
        leaf = (2 * (5 * batch % TRIAL_BATCHES) + 1) * tree.n_leaves // (2 * TRIAL_BATCHES)
        count = min(n_lanes, leaf_count(tree, leaf))
        for lane in range(count):
            homes[lane] = <int32_t>leaf
        walk(walker, tree, tree.rows, tree.order + leaf * TILE, homes, count)
        n_queries += count
        cost = walker.n_forks * (4 + tree.n_guides / 2.0) / (batch + 1) + (
            2.5 * walker.n_pair_axes + 20 * walker.n_pairs + walker.n_tails * (8 + n_columns / 7.0)
            + (walker.ruler.n_measured - k * n_queries) * (40 + n_columns / 1.5)) / n_queries
    release_since(job, mark)
    return cost


cdef bint thinned_tree_pays(Job* job, const Tree* tree, int64_t k, double budget) noexcept nogil:
    """Tries a share of the rows with that share of k, which keeps the neighbours' radius."""
    cdef void* mark = job.blocks
    cdef Tree thinned = tree[0]
    cdef int64_t i, n_rows = ceil_div(tree.n_rows, THINNING)
    cdef double cost = 0
    # Fixed costs do not thin out, so the trial is allowed more than its share.
    budget *= 1.6 / <double>THINNING
    thinned.order = <int32_t*>allocate(job, 4 * n_rows)
    if not job.status:
        for i in range(n_rows):
            thinned.order[i] = tree.order[i * THINNING]
        thinned.n_rows, thinned.n_leaves = n_rows, ceil_div(n_rows, TILE)
        build_tree(job, &thinned, KD_TREE)
        cost = tree_cost(job, &thinned, min(2 + k // THINNING, n_rows), budget)
    release_since(job, mark)
    return cost < budget


cdef bint build_if_tree_pays(Job* job, Tree* tree, int64_t k, int64_t n_queries) noexcept nogil:
    cdef double budget = brute_cost(tree, k, n_queries), building = building_cost(tree, n_queries)
    if budget < 1.5 * building:
        return False
    cdef double share = choose_axes(job, tree)
    # A tree that is built and thrown away may cost too much. It is likely to be if the
    # axes hold little of the variance.
    if tree.frame.tail_words and (building > 0.15 * budget or share < 0.5):
        if tree.n_rows >= FEWEST_THINNED_ROWS and (share >= 0.5 or building < 0.1 * budget):
            if not thinned_tree_pays(job, tree, k, budget - building):
                return False
        elif share < 0.95:
            return False
    build_tree(job, tree, KD_TREE)
    # The trial leaves out what brute force would cost to set up.
    return tree_cost(job, tree, k, 1.1 * budget) < 1.1 * budget


cdef double close_spacing(Job* job, const Tree* tree) noexcept nogil:
    """A low quantile of the squared distance of two rows over one's squared norm."""
    cdef int32_t which[TILE]
    cdef float keys[TILE * TILE]
    cdef double ratios[TILE * TILE]
    cdef float limits[TILE]
    cdef int64_t i
    cdef Rounding rounding
    cdef float* tile = <float*>allocate(job, 4 * tree.frame.tile_size)
    if job.status:
        return 0
    for i in range(TILE):
        which[i], limits[i] = tree.order[i * tree.n_rows // TILE], 0
    fill_tile(&tree.frame, tree.rows, which, TILE, tile)
    bound_rounding(&tree.frame, tile, False, &rounding)
    cdef Stage stage = Stage(tile, tile, NULL, NULL, NULL, NULL, tree.frame.n_axes, True)
    simd.scan_by_differences(&stage, first_lanes(TILE), limits, keys)
    for i in range(TILE * TILE):
        ratios[i] = keys[i] / (rounding.norms[i // TILE] ** 2 + rounding.fuzzes[i // TILE])
    release(job, tile)
    # The first 32 are the rows' distances from themselves.
    select_values(ratios, TILE * TILE, TILE + 12)
    return ratios[TILE + 12]


cdef void build_brute(Job* job, Tree* tree) noexcept nogil:
    """Uses the fastest kind of key whose error is small beside the spacing of the rows."""
    cdef int64_t n_columns = tree.rows.n_columns
    set_axes(job, &tree.frame, n_columns, NULL, n_columns)
    tree.products_suffice = True
    cdef double spacing
    if tree.n_rows > 8 * TILE and not job.status:
        spacing = close_spacing(job, tree)
        tree.products_suffice = spacing > 300 * tree.frame.key_error
        if spacing > 0.01 and n_columns >= FEWEST_SKETCHED_COLUMNS and simd.sketches_pay:
            set_sketched(job, &tree.frame, n_columns)
    build_tree(job, tree, BRUTE)


cdef void plan_search(
    Job* job, Tree* tree, const Points* points, Method method, int64_t k, int64_t n_queries
) noexcept nogil:
    """Builds what will best serve `n_queries` searches for k of the distinct points."""
    cdef int32_t* order = list_distinct(job, points)
    if job.status:
        return
    start_tree(job, tree, &points.rows, order, points.n_distinct, points.largest)
    if method == KD_TREE or method == BALL_TREE:
        choose_axes(job, tree)
        build_tree(job, tree, method)
    elif method == BRUTE or not build_if_tree_pays(job, tree, k, n_queries):
        build_brute(job, tree)
