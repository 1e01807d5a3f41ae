"""Takes up to 32 queries through a tree together, with a bit for each one still in."""

from .candidates cimport (
    cut_back, enter_frame, lane_bytes, lay_out_batch, settle, start_queries, start_ruler)
from .frame cimport Frame, Rounding, bound_rounding, fill_tile, largest_tile, tail_halves
from .job cimport allocate, allocate_zeros, stopped, threads_for
from .kernels cimport OVERRUN, Bound, Fork, Scan, Stage, count_lanes, first_lanes, simd, take_lane
from .splits cimport Split, middle_leaf
from .tree cimport BRUTE, KD_TREE, ROOT, leaf_lanes, leaf_tile, tile_extent


cdef enum:
    # Many queries in a small node nearly always reach both children, so only its leaves
    # are bounded.
    SMALL_NODE = 32
    BUSY_NODE = 8
    # Keys come from products if the home leaf's squared extent is this many of their errors.
    CLEAR_SPACING = 400


cdef Walker* start_walker(
    Job* job, const Tree* tree, int64_t k, int64_t n_lanes, int thread
) noexcept nogil:
    cdef Walker* walker = <Walker*>allocate(job, sizeof(Walker))
    cdef char* lists = <char*>allocate(job, n_lanes * lane_bytes(k) + 8 * OVERRUN)
    cdef int64_t size = largest_tile(tree.rows.n_columns) if tree.nesting else tree.frame.tile_size
    cdef float* tiles = <float*>allocate(job, 4 * size * (tree.nesting + 1))
    if job.status:
        return NULL
    lay_out_batch(&walker.batch, k, n_lanes, lists)
    start_ruler(job, &walker.ruler, tree.rows, k)
    walker.job, walker.thread, walker.own_tiles, walker.own_tile_size = job, thread, tiles, size
    walker.n_leaves_scanned = walker.n_pairs = walker.n_pair_axes = walker.n_forks = 0
    walker.n_tails = 0
    return walker


cdef Walker** start_walkers(
    Job* job, const Tree* tree, int64_t k, int64_t n_lanes, double cycles
) noexcept nogil:
    """One for each thread that a run of this cost will use, then NULL."""
    cdef int thread, n_threads = threads_for(job, cycles)
    cdef Walker** walkers = <Walker**>allocate_zeros(job, (n_threads + 1) * sizeof(Walker*))
    for thread in range(n_threads):
        if not job.status:
            walkers[thread] = start_walker(job, tree, k, n_lanes, thread)
    return walkers


cdef int64_t count_distances(const Job* job, Walker** walkers) noexcept nogil:
    cdef int64_t count = 0
    while not job.status and walkers[0] != NULL:
        count += walkers[0].n_pairs * TILE
        walkers += 1
    return count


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


cdef void scan_leaf(Walker* walker, const Tree* tree, int64_t leaf, uint32_t active) noexcept nogil:
    cdef Batch* batch = &walker.batch
    active = scan_tiles(walker, tree, walker.tile, leaf, active, batch.lists.limits, False)
    if active:
        active = simd.collect(
            &batch.lists, walker.keys, active, <int32_t>(leaf * TILE), leaf_lanes(tree, leaf))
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
    if tree.nested != NULL and tree.nested[node] != NULL:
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


cdef void climb(
    Walker* walker, const Tree* tree, int64_t node, int64_t first, int64_t end, uint32_t active,
    const int32_t* homes, int64_t first_home, int64_t last_home
) noexcept nogil:
    """Searches a node from the inside: each query's home leaf, then ever larger siblings."""
    cdef Fork fork
    cdef uint32_t own[2]
    cdef int64_t edges[3]
    cdef uint32_t rest = active
    cdef int side, lane
    if end - first == 1 or (tree.nested != NULL and tree.nested[node] != NULL):
        descend(walker, tree, node, first, end, active)
        return
    edges[0], edges[1], edges[2] = first, middle_leaf(first, end), end
    node = 2 * edges[1]
    own[0] = active if last_home < edges[1] else 0
    if first_home < edges[1] <= last_home:
        while rest:
            lane = take_lane(&rest)
            own[0] |= <uint32_t>(homes[lane] < edges[1]) << lane
    own[1] = active & ~own[0]
    for side in range(2):
        if own[side]:
            climb(walker, tree, node + side, edges[side], edges[side + 1], own[side], homes,
                  first_home, last_home)
    look_at_children(walker, tree, edges[1], active, &fork)
    for side in range(2):
        rest = own[1 - side] & fork.within[side]
        if rest:
            descend(walker, tree, node + side, edges[side], edges[side + 1], rest)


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


cdef void search_tree(
    Walker* walker, const Tree* tree, const float* tile, const int32_t* homes, uint32_t active
) noexcept nogil:
    cdef int64_t leaf, first_home = tree.n_leaves, last_home = 0
    cdef uint32_t rest = active
    cdef Rounding rounding
    while rest:
        leaf = homes[take_lane(&rest)]
        first_home, last_home = min(first_home, leaf), max(last_home, leaf)
    cdef bint by_products = tree.products_suffice if tree.method == BRUTE else tree.frame.n_axes > 4
    bound_rounding(&tree.frame, tile, by_products, &rounding)
    if by_products and tree.method != BRUTE:
        by_products = products_suffice(tree, &rounding, active, first_home)
        if not by_products:
            bound_rounding(&tree.frame, tile, False, &rounding)
    take_frame(walker, tree, tile, &rounding, by_products, active)
    if tree.method == BRUTE:
        for leaf in range(tree.n_leaves):
            if walker.job.status:
                return
            scan_leaf(walker, tree, leaf, active)
    else:
        climb(walker, tree, ROOT, 0, tree.n_leaves, active, homes, first_home, last_home)
    settle(&walker.batch, &walker.ruler, active)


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
    search_tree(walker, inner, tile, homes, active)
    bound_rounding(&outer.frame, outer_tile, by_products, &rounding)
    take_frame(walker, outer, outer_tile, &rounding, by_products, active)


cdef void walk(
    Walker* walker, const Tree* tree, const Rows* source, const int32_t* which,
    const int32_t* homes, int64_t count
) noexcept nogil:
    """Finds the k nearest to the rows `which` of `source`, starting from the leaves `homes`."""
    cdef const float* tile
    walker.query_rows, walker.n_queries = which, count
    start_queries(&walker.batch, source, which, first_lanes(count))
    if which == tree.order + homes[0] * <int64_t>TILE and tree.nested == NULL:
        tile = leaf_tile(tree, homes[0])
    else:
        tile = project_queries(walker, tree)
    search_tree(walker, tree, tile, homes, first_lanes(count))
