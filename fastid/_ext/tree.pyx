"""Builds the structure that is searched: tiles of rows, under a KD-tree, a ball tree or nothing."""

from libc.math cimport sqrt
from libc.stdint cimport uint8_t
from libc.string cimport memset

from .axes cimport Axes, principal_axes
from .frame cimport Rounding, bound_rounding, fill_tile, place_frame, set_axes, tail_halves
from .job cimport allocate, allocate_zeros, release, run
from .kernels cimport ceil_div
from .splits cimport MOST_GUIDE_AXES, middle_leaf, split_rows


cdef enum:
    FEWEST_ROTATED_COLUMNS = 4
    FEWEST_NESTED_LEAVES = 8
    # A leaf is blurred if it spans fewer rounding errors than this.
    SHARP_LEAF = 64


cdef struct Builder:
    Tree* tree
    int64_t leaves_per_task
    float* leaf_shapes
    float* leaf_norms  # of each leaf's furthest row, or its blur if that is more
    float* leaf_tails  # the longest in each
    uint8_t* blurred


cdef void start_tree(
    Job* job, Tree* tree, const Rows* rows, int32_t* order, int64_t n_rows, double largest
) noexcept nogil:
    """The tree will permute `order` in place. See place_frame for `largest`."""
    memset(tree, 0, sizeof(Tree))
    tree.rows, tree.order, tree.n_rows = rows, order, n_rows
    tree.n_leaves = ceil_div(n_rows, TILE)
    place_frame(job, &tree.frame, rows, order, n_rows, largest)


cdef int64_t head_axes(int64_t n_columns) noexcept nogil:
    """How many rotated axes a tree keeps in float32."""
    return n_columns if n_columns <= 48 else 24 if n_columns < 400 else 48


cdef double choose_axes(Job* job, Tree* tree) noexcept nogil:
    """Rotates the frame for a tree. Returns the share of the variance that it keeps."""
    cdef int64_t n_columns = tree.rows.n_columns
    cdef Axes axes = Axes(NULL, 0, 1)
    if n_columns >= FEWEST_ROTATED_COLUMNS and not job.status:
        axes = principal_axes(
            job, &tree.frame, tree.rows, tree.order, tree.n_rows, head_axes(n_columns))
    if axes.count:
        set_axes(job, &tree.frame, n_columns, axes.directions, axes.count)
    else:
        set_axes(job, &tree.frame, n_columns, NULL, n_columns)
    return axes.share


cdef inline void span_of(const float* values, float* low, float* high) noexcept nogil:
    cdef float lows[4]
    cdef float highs[4]
    cdef int64_t i, j
    for j in range(4):
        lows[j] = highs[j] = values[j]
    for i in range(1, TILE // 4):
        for j in range(4):
            lows[j] = min(lows[j], values[4 * i + j])
            highs[j] = max(highs[j], values[4 * i + j])
    low[0] = min(min(lows[0], lows[1]), min(lows[2], lows[3]))
    high[0] = max(max(highs[0], highs[1]), max(highs[2], highs[3]))


cdef double tile_extent(const Tree* tree, const float* tile) noexcept nogil:
    """The diagonal of a tile's box."""
    cdef float low, high
    cdef double squared = 0
    cdef int64_t axis
    for axis in range(tree.n_guides):
        span_of(tile + axis * TILE, &low, &high)
        squared += <double>(high - low) * (high - low)
    return sqrt(squared)


cdef double distance(
    const float* a, const float* b, int64_t b_stride, int64_t n_axes
) noexcept nogil:
    """Rounded up, so that it can serve as a float32 radius."""
    cdef double step, squared = 0
    cdef int64_t axis
    for axis in range(n_axes):
        step = <double>a[axis] - b[axis * b_stride]
        squared += step * step
    return sqrt(squared) * (1 + 2e-7)


cdef void enclose_leaf(const Tree* tree, const float* tile, float* shape) noexcept nogil:
    cdef int64_t axis, lane, n_guides = tree.n_guides
    if tree.method == KD_TREE:
        for axis in range(n_guides):
            span_of(tile + axis * TILE, shape + axis, shape + n_guides + axis)
        return
    memset(shape, 0, 4 * tree.shape_size)
    for axis in range(n_guides):
        for lane in range(TILE):
            shape[axis] += tile[axis * TILE + lane] / <float>TILE
    for lane in range(TILE):
        shape[n_guides] = max(shape[n_guides], <float>distance(shape, tile + lane, TILE, n_guides))


cdef void fill_leaves(void* context, int64_t task, int thread) noexcept nogil:
    cdef Builder* builder = <Builder*>context
    cdef Tree* tree = builder.tree
    cdef Rounding rounding
    cdef double furthest, drift, half
    cdef float* tile
    cdef int64_t leaf, lane, first = task * builder.leaves_per_task
    for leaf in range(first, min(first + builder.leaves_per_task, tree.n_leaves)):
        tile = <float*>leaf_tile(tree, leaf)
        fill_tile(&tree.frame, tree.rows, tree.order + leaf * TILE, leaf_count(tree, leaf), tile)
        bound_rounding(&tree.frame, tile, False, &rounding)
        for lane in range(0 if tree.sketched == NULL else TILE):
            tree.sketched[leaf * TILE + lane] = <float>rounding.sketched[lane]
        if tree.method == BRUTE:
            continue
        enclose_leaf(tree, tile, builder.leaf_shapes + leaf * tree.shape_size)
        furthest = drift = half = 0
        for lane in range(TILE):
            furthest = max(furthest, rounding.norms[lane])
            drift = max(drift, rounding.drifts[lane])
            if tree.frame.tail_words:
                half = max(half, <double>tail_halves(&tree.frame, tile)[lane])
        builder.leaf_tails[leaf] = <float>(sqrt(2 * half) * (1 + 2e-7))
        builder.leaf_norms[leaf] = <float>(furthest + SHARP_LEAF * drift)
        builder.blurred[leaf] = tile_extent(tree, tile) < SHARP_LEAF * drift


cdef void enclose_node(
    const Builder* builder, int64_t node, int64_t first, int64_t end
) noexcept nogil:
    cdef Tree* tree = builder.tree
    cdef int64_t i, size = tree.shape_size, n_guides = tree.n_guides
    cdef int64_t middle = middle_leaf(first, end)
    cdef float* shape = tree.shapes + node * size
    cdef const float* left = tree.shapes + 2 * middle * size
    cdef const float* right = left + size
    cdef const float* ball
    if end - first == 1:
        for i in range(size):
            shape[i] = builder.leaf_shapes[first * size + i]
        return
    enclose_node(builder, 2 * middle, first, middle)
    enclose_node(builder, 2 * middle + 1, middle, end)
    if tree.method == KD_TREE:
        for i in range(n_guides):
            shape[i] = min(left[i], right[i])
            shape[n_guides + i] = max(left[n_guides + i], right[n_guides + i])
        return
    for i in range(n_guides):
        shape[i] = (left[i] + right[i]) / 2
    shape[n_guides] = 0
    for i in range(first, end):
        ball = builder.leaf_shapes + i * size
        shape[n_guides] = max(shape[n_guides], <float>(
            distance(shape, ball, 1, n_guides) + ball[n_guides] * (1 + 2e-7)))


cdef double node_extent(const Tree* tree, int64_t node) noexcept nogil:
    cdef const float* shape = tree.shapes + node * tree.shape_size
    if tree.method == KD_TREE:
        return distance(shape, shape + tree.n_guides, 1, tree.n_guides)
    return 2 * shape[tree.n_guides]


cdef void nest_blurred(
    Job* job, const Builder* builder, int64_t node, int64_t first, int64_t end
) noexcept nogil:
    """Gives a frame of their own to rows that huddle far from this frame's origin.

    Here float32 cannot tell them apart, so each would be measured against all.
    """
    cdef Tree* tree = builder.tree
    cdef int64_t leaf, n_blurred = 0, middle = middle_leaf(first, end)
    cdef double furthest = 0
    for leaf in range(first, end):
        n_blurred += builder.blurred[leaf]
    if end - first < FEWEST_NESTED_LEAVES or 2 * n_blurred < FEWEST_NESTED_LEAVES or job.status:
        return
    for leaf in range(first, end):
        furthest = max(furthest, <double>builder.leaf_norms[leaf])
    # A new frame must gain at least a factor of 16 in precision.
    if node == ROOT or 2 * n_blurred < end - first or 16 * node_extent(tree, node) > furthest:
        nest_blurred(job, builder, 2 * middle, first, middle)
        nest_blurred(job, builder, 2 * middle + 1, middle, end)
        return
    if tree.nested == NULL:
        tree.nested = <Tree**>allocate_zeros(job, 2 * tree.n_leaves * sizeof(Tree*))
    cdef Tree* inner = <Tree*>allocate(job, sizeof(Tree))
    if job.status:
        return
    tree.nested[node] = inner
    start_tree(job, inner, tree.rows, tree.order + first * TILE,
               min(end * TILE, tree.n_rows) - first * TILE, 0)
    choose_axes(job, inner)
    build_tree(job, inner, tree.method)
    tree.nesting = max(tree.nesting, inner.nesting + 1)


cdef void build_tree(Job* job, Tree* tree, Method method) noexcept nogil:
    """Builds, or builds again. The frame's axes have been set."""
    cdef int64_t leaf, n_columns = tree.rows.n_columns
    cdef Builder builder
    release(job, tree.tiles)
    release(job, tree.sketched)
    release(job, tree.shapes)
    tree.tiles = tree.sketched = tree.shapes = NULL
    tree.nested, tree.nesting, tree.method = NULL, 0, method
    if job.status:
        return
    memset(&builder, 0, sizeof(Builder))
    if method != BRUTE:
        tree.n_guides = min(tree.frame.n_axes, <int64_t>MOST_GUIDE_AXES)
        tree.splits = split_rows(
            job, &tree.frame, tree.rows, tree.order, tree.n_rows, tree.n_guides)
        tree.shape_size = 2 * tree.n_guides if method == KD_TREE else tree.n_guides + 1
        tree.shapes = <float*>allocate(job, 8 * tree.n_leaves * tree.shape_size)
        builder.leaf_shapes = <float*>allocate(job, 4 * tree.n_leaves * tree.shape_size)
        builder.leaf_norms = <float*>allocate(job, 4 * tree.n_leaves)
        builder.leaf_tails = <float*>allocate(job, 4 * tree.n_leaves)
        builder.blurred = <uint8_t*>allocate(job, tree.n_leaves)
    tree.tiles = <float*>allocate(job, 4 * tree.n_leaves * tree.frame.tile_size)
    if tree.frame.sketch_error:
        tree.sketched = <float*>allocate(job, 4 * tree.n_leaves * TILE)
    builder.tree = tree
    builder.leaves_per_task = ceil_div(512, n_columns + 8)
    run(job, fill_leaves, &builder, ceil_div(tree.n_leaves, builder.leaves_per_task),
        tree.n_rows * (20 + n_columns * (3 if method == BRUTE else 2 + tree.frame.n_axes / 8.0)))
    if method != BRUTE and not job.status:
        for leaf in range(tree.n_leaves):
            tree.frame.longest_tail = max(tree.frame.longest_tail, builder.leaf_tails[leaf])
        enclose_node(&builder, ROOT, 0, tree.n_leaves)
        nest_blurred(job, &builder, ROOT, 0, tree.n_leaves)
    release(job, builder.leaf_shapes)
    release(job, builder.leaf_norms)
    release(job, builder.leaf_tails)
    release(job, builder.blurred)
