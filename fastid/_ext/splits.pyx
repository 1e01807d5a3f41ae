"""Orders rows into leaves, by halving at the median of the axis of greatest variance."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy

from .frame cimport project
from .job cimport allocate, release, run
from .kernels cimport TILE, ceil_div
from .sorting cimport select


cdef enum:
    LEAVES_PER_TASK = 8
    ROWS_PER_TASK = 1 << 14
    LEAVES_PER_SUBTREE = 512


cdef struct Splitter:
    const Frame* frame
    const Rows* rows
    int32_t* order
    int64_t n_rows
    int64_t n_leaves
    int64_t n_guides
    float* guides  # [n_rows][n_guides]: the leading coordinates, in the starting order
    uint64_t* keys  # a coordinate's sortable bits, then the row's place in the starting order
    Split* splits
    int depth
    bint whole_subtrees


cdef void project_guides(void* context, int64_t task, int thread) noexcept nogil:
    cdef Splitter* s = <Splitter*>context
    cdef double panel[MOST_GUIDE_AXES * TILE]
    cdef int64_t leaf, lane, axis, first, count, n_guides = s.n_guides
    for leaf in range(task * LEAVES_PER_TASK, min((task + 1) * LEAVES_PER_TASK, s.n_leaves)):
        first = leaf * TILE
        count = min(s.n_rows - first, <int64_t>TILE)
        project(s.frame, s.rows, s.order + first, count, n_guides, panel)
        for lane in range(count):
            s.keys[first + lane] = first + lane
            for axis in range(n_guides):
                s.guides[(first + lane) * n_guides + axis] = <float>panel[axis * TILE + lane]


cdef int32_t widest_axis(const Splitter* s, const uint64_t* keys, int64_t n) noexcept nogil:
    cdef float sums[MOST_GUIDE_AXES]
    cdef float squares[MOST_GUIDE_AXES]
    cdef int64_t i, axis, widest = 0, n_guides = s.n_guides
    cdef int64_t n_drawn = min(n, 32 + n // 16, 512), spacing = (n << 16) // n_drawn
    cdef const float* base = s.guides + <uint32_t>keys[0] * n_guides
    cdef const float* row
    cdef float offset
    for axis in range(MOST_GUIDE_AXES):
        sums[axis] = squares[axis] = 0
    for i in range(n_drawn):
        row = s.guides + <uint32_t>keys[i * spacing >> 16] * n_guides
        for axis in range(n_guides):
            offset = row[axis] - base[axis]
            sums[axis] += offset
            squares[axis] += offset * offset
    for axis in range(n_guides):
        squares[axis] -= sums[axis] / n_drawn * sums[axis]
        if squares[axis] > squares[widest]:
            widest = axis
    return <int32_t>widest


cdef void split_node(Splitter* s, int64_t first, int64_t end) noexcept nogil:
    if end - first < 2:
        return
    cdef int64_t i, middle = middle_leaf(first, end), n_guides = s.n_guides
    cdef int64_t n = min(end * TILE, s.n_rows) - first * TILE
    cdef uint64_t* keys = s.keys + first * TILE
    cdef int32_t axis = widest_axis(s, keys, n)
    cdef const float* column = s.guides + axis
    cdef uint32_t bits, place
    for i in range(n):
        place = <uint32_t>keys[i]
        memcpy(&bits, column + place * n_guides, 4)
        bits ^= <uint32_t>(<int32_t>bits >> 31) | 0x80000000U
        keys[i] = <uint64_t>bits << 32 | place
    select(keys, n, (middle - first) * TILE)
    s.splits[middle] = Split(column[<uint32_t>s.keys[middle * TILE] * n_guides], axis)
    if s.whole_subtrees:
        split_node(s, first, middle)
        split_node(s, middle, end)


cdef void split_level(void* context, int64_t path, int thread) noexcept nogil:
    """Splits the node reached by `path`, whose bits are the turns from the root."""
    cdef Splitter* s = <Splitter*>context
    cdef int64_t first = 0, end = s.n_leaves
    cdef int level
    for level in reversed(range(s.depth)):
        if path >> level & 1:
            first = middle_leaf(first, end)
        else:
            end = middle_leaf(first, end)
    split_node(s, first, end)


cdef void look_up_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Splitter* s = <Splitter*>context
    cdef int64_t i
    for i in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, s.n_rows)):
        s.keys[i] = s.order[<uint32_t>s.keys[i]]


cdef void store_order(void* context, int64_t task, int thread) noexcept nogil:
    cdef Splitter* s = <Splitter*>context
    cdef int64_t i
    for i in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, s.n_rows)):
        s.order[i] = <int32_t>s.keys[i]


cdef Split* split_rows(
    Job* job, const Frame* frame, const Rows* rows, int32_t* order, int64_t n_rows,
    int64_t n_guides
) noexcept nogil:
    """Permutes `order`, and returns each node's split, indexed by its middle leaf."""
    cdef Splitter s
    s.frame, s.rows, s.order, s.n_rows, s.n_guides = frame, rows, order, n_rows, n_guides
    s.n_leaves = ceil_div(n_rows, TILE)
    s.splits = <Split*>allocate(job, s.n_leaves * sizeof(Split))
    s.guides = <float*>allocate(job, 4 * n_rows * n_guides)
    s.keys = <uint64_t*>allocate(job, 8 * n_rows)
    run(job, project_guides, &s, ceil_div(s.n_leaves, LEAVES_PER_TASK),
        n_rows * (10 + rows.n_columns * (1 + n_guides / 8.0)))
    s.depth, s.whole_subtrees = 0, False
    while not s.whole_subtrees:
        s.whole_subtrees = s.n_leaves >> s.depth < 4 or (
            s.n_leaves >> s.depth <= LEAVES_PER_SUBTREE and 1 << s.depth >= 4 * job.n_threads)
        run(job, split_level, &s, <int64_t>1 << s.depth,
            n_rows * (100.0 if s.whole_subtrees else 15.0))
        s.depth += 1
    run(job, look_up_rows, &s, ceil_div(n_rows, ROWS_PER_TASK), 4.0 * n_rows)
    run(job, store_order, &s, ceil_div(n_rows, ROWS_PER_TASK), 2.0 * n_rows)
    release(job, s.guides)
    release(job, s.keys)
    return s.splits
