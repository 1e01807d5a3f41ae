"""A walker takes up to 32 queries through a tree together, with a bit for each one still in.

In a tree too large for the cache, several walkers go as a convoy.
"""

from .candidates cimport Batch, Outside, cut_back, enter_frame, settle, start_queries
from .frame cimport Frame, Rounding, bound_rounding, fill_tile, tail_halves
from .job cimport stopped
from .kernels cimport (
    TILE, Bound, Fork, Scan, Stage, ceil_div, count_lanes, first_lanes, simd, take_lane)
from .splits cimport Split, middle_leaf
from .tree cimport BRUTE, KD_TREE, ROOT, leaf_count, leaf_lanes, leaf_tile, tile_extent
from .walkers cimport MOST_WALKERS


cdef enum:
    # Many queries in a small node nearly always reach both children, so only its leaves
    # are bounded.
    SMALL_NODE = 32
    BUSY_NODE = 8
    # Keys come from products if the home leaf's squared extent is this many of their errors.
    CLEAR_SPACING = 400
    CACHED_BYTES = 128 << 10


cdef struct Homes:
    # The leaves that a walker's queries start from.
    const int32_t* leaves
    int64_t first
    int64_t last


cdef inline int64_t cached_leaves(const Tree* tree) noexcept nogil:
    return 1 + CACHED_BYTES // (4 * tree.frame.tile_size)


cdef inline bint is_nested(const Tree* tree, int64_t node) noexcept nogil:
    return tree.nested != NULL and tree.nested[node] != NULL


cdef int32_t home_leaf(const Tree* tree, const float* coordinates) noexcept nogil:
    """The leaf in whose cell a lane of a tile falls."""
    cdef int64_t middle, first = 0, end = tree.n_leaves
    cdef Split split
    cdef bint left
    while end - first > 1:
        middle = middle_leaf(first, end)
        split = tree.splits[middle]
        left = coordinates[split.axis * TILE] < split.value
        first, end = first if left else middle, middle if left else end
    return <int32_t>first


cdef inline Stage stage_of(
    const Frame* frame, const float* queries, const float* points, int64_t first, int64_t n_axes,
    int64_t index
) noexcept nogil:
    cdef int64_t halves = frame.halves + index * TILE
    cdef int64_t scales = frame.scales + (index * TILE if frame.sketched else 0)
    return Stage(queries + first * TILE, points + first * TILE, queries + halves, points + halves,
                 queries + scales, points + scales, n_axes, index == 0)


cdef uint32_t scan_tiles(
    Walker* walker, const Tree* tree, const float* queries, int64_t leaf, uint32_t active,
    const float* limits, bint all_keys
) noexcept nogil:
    """Fills walker.keys, and returns the queries that have a key within their limit.

    Unless `all_keys`, the others' keys may be left unfinished.
    """
    cdef const Frame* frame = &tree.frame
    cdef Scan scan = (simd.scan_sketches if frame.sketched else
                      simd.scan_by_products if walker.by_products else simd.scan_by_differences)
    cdef const float* points = leaf_tile(tree, leaf)
    cdef int64_t index, first = 0
    cdef uint32_t hits = active
    cdef Stage stage
    walker.n_leaves_scanned += 1
    walker.n_pairs += count_lanes(active)
    for index in range(frame.n_stages):
        stage = stage_of(frame, queries, points, first, frame.stage_ends[index] - first, index)
        walker.n_pair_axes += count_lanes(active) * stage.n_axes
        hits = scan(&stage, active, limits, walker.keys)
        if not all_keys:
            active = hits
            if not active:
                return 0
        first += stage.n_axes
    if frame.tail_words:
        stage = stage_of(frame, queries, points, first, frame.tail_words, frame.n_stages)
        stage.query_halves = walker.tail_halves
        walker.n_tails += simd.add_tails(&stage, active, limits, walker.keys)
    return hits


cdef uint32_t lanes_outside(const Outside* outside, const Tree* tree, int64_t leaf) noexcept nogil:
    cdef const int32_t* labels = outside.labels + (tree.order - outside.order) + leaf * TILE
    cdef uint32_t lane, lanes = 0
    for lane in range(leaf_count(tree, leaf)):
        lanes |= <uint32_t>((labels[lane] >= 0) & (labels[lane] != outside.own)) << lane
    return lanes


cdef void scan_leaf(Walker* walker, const Tree* tree, int64_t leaf, uint32_t active) noexcept nogil:
    cdef Batch* batch = &walker.batch
    cdef uint32_t wanted = (
        leaf_lanes(tree, leaf) if batch.outside == NULL
        else lanes_outside(batch.outside, tree, leaf))
    if not wanted:
        return
    active = scan_tiles(walker, tree, walker.tile, leaf, active, batch.lists.limits, False)
    if active:
        active = simd.collect(&batch.lists, walker.keys, active, <int32_t>(leaf * TILE), wanted)
        if active:
            cut_back(batch, &walker.ruler, active)
    if walker.n_leaves_scanned % 64 == 0:
        stopped(walker.job, walker.thread)


cdef inline void look_at_children(
    Walker* walker, const Tree* tree, int64_t middle, uint32_t active, Fork* fork
) noexcept nogil:
    cdef Bound bound = simd.bound_boxes if tree.method == KD_TREE else simd.bound_balls
    walker.n_forks += 1
    bound(walker.tile, tree.shapes + 2 * middle * tree.shape_size, tree.n_guides, active,
          walker.batch.lists.limits, fork)


cdef void descend(
    Walker* walker, const Tree* tree, int64_t node, int64_t first, int64_t end, uint32_t active
) noexcept nogil:
    """Searches a node that the active queries reach, nearer child first."""
    cdef Fork fork
    cdef int64_t edges[3]
    cdef int side
    if is_nested(tree, node):
        search_nested(walker, tree, tree.nested[node], active)
        return
    if end - first == 1:
        scan_leaf(walker, tree, first, active)
        return
    if walker.job.status:
        return
    edges[0], edges[1], edges[2] = first, middle_leaf(first, end), end
    node = 2 * edges[1]
    if 4 <= end - first < SMALL_NODE and count_lanes(active) >= BUSY_NODE:
        descend(walker, tree, node, first, edges[1], active)
        descend(walker, tree, node + 1, edges[1], end, active)
        return
    look_at_children(walker, tree, edges[1], active, &fork)
    side = fork.nearer
    if fork.within[side]:
        descend(walker, tree, node + side, edges[side], edges[side + 1], fork.within[side])
    side = 1 - side
    active = fork.within[side] & simd.at_most(fork.gaps[side], walker.batch.lists.limits)
    if active:
        descend(walker, tree, node + side, edges[side], edges[side + 1], active)


cdef void descend_together(
    Walker* walkers, int64_t n_walkers, const Tree* tree, int64_t node, int64_t first, int64_t end,
    const uint32_t* active
) noexcept nogil:
    """Keeps a convoy together down to nodes that fit in cache, so that memory is read once."""
    cdef Fork forks[MOST_WALKERS]
    cdef uint32_t within[MOST_WALKERS]
    cdef int64_t edges[3]
    cdef int64_t i, n_active = 0, n_right = 0
    cdef int turn, side
    for i in range(n_walkers):
        n_active += active[i] != 0
    if n_active < 2 or end - first <= cached_leaves(tree) or is_nested(tree, node):
        for i in range(n_walkers):
            if active[i]:
                descend(walkers + i, tree, node, first, end, active[i])
        return
    edges[0], edges[1], edges[2] = first, middle_leaf(first, end), end
    for i in range(n_walkers):
        if active[i]:
            look_at_children(walkers + i, tree, edges[1], active[i], forks + i)
            n_right += forks[i].nearer
    for turn in range(2):
        side = turn ^ (2 * n_right > n_active)
        for i in range(n_walkers):
            within[i] = 0 if not active[i] else forks[i].within[side] & simd.at_most(
                forks[i].gaps[side], walkers[i].batch.lists.limits)
        descend_together(
            walkers, n_walkers, tree, 2 * edges[1] + side, edges[side], edges[side + 1], within)


cdef inline uint32_t homes_before(const Homes* homes, uint32_t active, int64_t leaf) noexcept nogil:
    cdef uint32_t before = active if homes.last < leaf else 0
    cdef int lane
    while active and homes.first < leaf <= homes.last:
        lane = take_lane(&active)
        before |= <uint32_t>(homes.leaves[lane] < leaf) << lane
    return before


cdef void climb(
    Walker* walkers, int64_t n_walkers, const Tree* tree, int64_t node, int64_t first, int64_t end,
    const uint32_t* active, const Homes* homes
) noexcept nogil:
    """Searches a node from the inside: each query's home leaf, then ever larger siblings."""
    cdef Fork fork
    cdef uint32_t lanes[2][MOST_WALKERS]
    cdef uint32_t wanted[2]
    cdef int64_t edges[3]
    cdef int64_t i
    cdef int side
    while not active[n_walkers - 1]:
        n_walkers -= 1
    while not active[0]:
        walkers, homes, active, n_walkers = walkers + 1, homes + 1, active + 1, n_walkers - 1
    if end - first == 1 or is_nested(tree, node):
        descend_together(walkers, n_walkers, tree, node, first, end, active)
        return
    edges[0], edges[1], edges[2] = first, middle_leaf(first, end), end
    node, wanted[0], wanted[1] = 2 * edges[1], 0, 0
    for i in range(n_walkers):
        lanes[0][i] = homes_before(homes + i, active[i], edges[1])
        lanes[1][i] = active[i] & ~lanes[0][i]
        wanted[0], wanted[1] = wanted[0] | lanes[0][i], wanted[1] | lanes[1][i]
    for side in range(2):
        if wanted[side]:
            climb(walkers, n_walkers, tree, node + side, edges[side], edges[side + 1], lanes[side],
                  homes)
    wanted[0] = wanted[1] = 0
    for i in range(n_walkers):
        look_at_children(walkers + i, tree, edges[1], active[i], &fork)
        lanes[0][i], lanes[1][i] = lanes[1][i] & fork.within[0], lanes[0][i] & fork.within[1]
        wanted[0], wanted[1] = wanted[0] | lanes[0][i], wanted[1] | lanes[1][i]
    for side in range(2):
        if wanted[side]:
            descend_together(
                walkers, n_walkers, tree, node + side, edges[side], edges[side + 1], lanes[side])


cdef void take_frame(
    Walker* walker, const Tree* tree, const float* tile, const Rounding* rounding,
    bint by_products, uint32_t lanes
) noexcept nogil:
    cdef int64_t lane
    walker.tile, walker.by_products = tile, by_products
    enter_frame(&walker.batch, tree, rounding, lanes)
    for lane in range(TILE if tree.frame.tail_words else 0):
        walker.tail_halves[lane] = <float>(
            tail_halves(&tree.frame, tile)[lane] - rounding.floors[lane] / 2)


cdef bint products_suffice(
    const Tree* tree, const Rounding* rounding, uint32_t lanes, int64_t home
) noexcept nogil:
    cdef double fuzz = 0
    while lanes:
        fuzz = max(fuzz, rounding.fuzzes[take_lane(&lanes)])
    return CLEAR_SPACING * fuzz < tile_extent(tree, leaf_tile(tree, home)) ** 2


cdef const float* project_queries(Walker* walker, const Tree* tree) noexcept nogil:
    cdef float* tile = walker.own_tiles + tree.nesting * walker.own_tile_size
    fill_tile(&tree.frame, walker.batch.source, walker.query_rows, walker.n_queries, tile)
    return tile


cdef Homes enter_tree(
    Walker* walker, const Tree* tree, const float* tile, const int32_t* leaves, uint32_t active
) noexcept nogil:
    cdef Homes homes = Homes(leaves, tree.n_leaves, 0)
    cdef uint32_t rest = active
    cdef int64_t leaf
    cdef Rounding rounding
    while rest:
        leaf = leaves[take_lane(&rest)]
        homes.first, homes.last = min(homes.first, leaf), max(homes.last, leaf)
    cdef bint by_products = tree.products_suffice if tree.method == BRUTE else tree.frame.n_axes > 4
    bound_rounding(&tree.frame, tile, by_products, &rounding)
    if by_products and tree.method != BRUTE:
        by_products = products_suffice(tree, &rounding, active, homes.first)
        if not by_products:
            bound_rounding(&tree.frame, tile, False, &rounding)
    take_frame(walker, tree, tile, &rounding, by_products, active)
    return homes


cdef void search_tree(
    Walker* walkers, int64_t n_walkers, const Tree* tree, const uint32_t* active, const Homes* homes
) noexcept nogil:
    cdef int64_t i, leaf, block, size = cached_leaves(tree)
    if tree.method == BRUTE:
        for block in range(ceil_div(tree.n_leaves, size)):
            if walkers.job.status:
                return
            for i in range(n_walkers):
                for leaf in range(block * size, min((block + 1) * size, tree.n_leaves)):
                    scan_leaf(walkers + i, tree, leaf, active[i])
    else:
        climb(walkers, n_walkers, tree, ROOT, 0, tree.n_leaves, active, homes)
    for i in range(n_walkers):
        settle(&walkers[i].batch, &walkers[i].ruler, active[i])


cdef void search_nested(
    Walker* walker, const Tree* outer, const Tree* inner, uint32_t active
) noexcept nogil:
    """Keys mean nothing in another frame, so the lists are settled on both crossings."""
    cdef int32_t homes[TILE]
    cdef int64_t lane
    cdef const float* outer_tile = walker.tile
    cdef bint by_products = walker.by_products
    cdef Rounding rounding
    settle(&walker.batch, &walker.ruler, active)
    cdef const float* tile = project_queries(walker, inner)
    for lane in range(walker.n_queries):
        homes[lane] = home_leaf(inner, tile + lane)
    cdef Homes entered = enter_tree(walker, inner, tile, homes, active)
    search_tree(walker, 1, inner, &active, &entered)
    bound_rounding(&outer.frame, outer_tile, by_products, &rounding)
    take_frame(walker, outer, outer_tile, &rounding, by_products, active)


cdef void walk(
    Walker* walkers, const Tree* tree, const Rows* source, const int32_t* which,
    const int32_t* leaves, int64_t count
) noexcept nogil:
    """Finds the k nearest to the rows `which` of `source`, starting from their home `leaves`.

    Each of a convoy's walkers takes the next 32 queries.
    """
    cdef uint32_t active[MOST_WALKERS]
    cdef Homes homes[MOST_WALKERS]
    cdef int64_t i, n_walkers = ceil_div(count, TILE)
    cdef const float* tile
    cdef Walker* walker
    for i in range(n_walkers):
        walker, active[i] = walkers + i, first_lanes(count - i * TILE)
        walker.query_rows, walker.n_queries = which, count_lanes(active[i])
        start_queries(&walker.batch, source, which, active[i])
        if which == tree.order + leaves[0] * <int64_t>TILE and tree.nested == NULL:
            tile = leaf_tile(tree, leaves[0])
        else:
            tile = project_queries(walker, tree)
        homes[i] = enter_tree(walker, tree, tile, leaves, active[i])
        which, leaves = which + TILE, leaves + TILE
    search_tree(walkers, n_walkers, tree, active, homes)
