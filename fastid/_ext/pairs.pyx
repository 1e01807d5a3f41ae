"""Brute force over a set's own rows, with each pair computed once and used for both.

Every row's candidate list stays in memory. Blocks of leaves meet as in a round-robin
tournament, so that no two threads touch one list and no lock is needed.
"""

from libc.stdint cimport int32_t, uint32_t

from .candidates cimport (
    Batch, cut_back, deliver, enter_frame, lane_bytes, lay_out_batch, settle, start_queries)
from .frame cimport Rounding, bound_rounding
from .job cimport allocate, run, stopped
from .kernels cimport TILE, simd
from .tree cimport leaf_lanes, leaf_tile
from .walk cimport scan_tiles
from .walkers cimport Walker, count_work, start_walkers


cdef enum:
    LIST_BUDGET = 128 << 20  # bytes, beyond the size of the rows in float32
    FEWEST_COLUMNS = 16  # below this, keeping all the lists costs more than it saves


cdef struct Tournament:
    const Tree* tree
    Reducer reducer
    Walker** walkers
    Batch* batches  # one a leaf
    char* lists
    int64_t n_blocks  # odd
    int64_t round


cdef bint pairs_pay(const Tree* tree, int64_t k) noexcept nogil:
    cdef int64_t leaf_bytes = TILE * lane_bytes(k) + sizeof(Batch)
    cdef int64_t budget = LIST_BUDGET + 4 * tree.n_rows * tree.rows.n_columns
    return (tree.rows.n_columns >= FEWEST_COLUMNS and tree.n_rows > 8 * k
            and tree.n_leaves <= budget // leaf_bytes)


cdef void start_leaf(void* context, int64_t leaf, int thread) noexcept nogil:
    cdef Tournament* t = <Tournament*>context
    cdef Batch* batch = t.batches + leaf
    cdef const float* tile = leaf_tile(t.tree, leaf)
    cdef uint32_t lanes = leaf_lanes(t.tree, leaf)
    cdef Rounding rounding
    lay_out_batch(batch, t.reducer.k, TILE, t.lists + leaf * TILE * lane_bytes(t.reducer.k))
    batch.bounds = t.reducer.bounds
    start_queries(batch, t.tree.rows, t.tree.order + leaf * TILE, lanes)
    bound_rounding(&t.tree.frame, tile, t.tree.products_suffice, &rounding)
    enter_frame(batch, t.tree, &rounding, lanes)


cdef void meet(Tournament* t, Walker* walker, int64_t low, int64_t high) noexcept nogil:
    """Offers two leaves' rows to each other. Only `high` can be the short last leaf."""
    cdef Batch* batch = t.batches + low
    cdef uint32_t real = leaf_lanes(t.tree, high)
    cdef uint32_t hits = scan_tiles(walker, t.tree, leaf_tile(t.tree, low), high,
                                    leaf_lanes(t.tree, low), batch.lists.limits, True)
    cut_back(batch, &walker.ruler,
             simd.collect(&batch.lists, walker.keys, hits, <int32_t>(high * TILE), real))
    if low != high:
        batch = t.batches + high
        cut_back(batch, &walker.ruler,
                 simd.collect_mirrored(&batch.lists, walker.keys, real, <int32_t>(low * TILE)))


cdef void play_match(void* context, int64_t match, int thread) noexcept nogil:
    cdef Tournament* t = <Tournament*>context
    cdef Walker* walker = t.walkers[thread]
    cdef int64_t n_blocks = t.n_blocks, n_leaves = t.tree.n_leaves
    # The last match, of a block with itself, is the shortest.
    cdef int64_t offset = n_blocks // 2 - match
    cdef int64_t one = (t.round + offset) % n_blocks
    cdef int64_t other = (t.round - offset + n_blocks) % n_blocks
    cdef int64_t low, high
    one, other = min(one, other), max(one, other)
    walker.by_products = t.tree.products_suffice
    for low in range(one * n_leaves // n_blocks, (one + 1) * n_leaves // n_blocks):
        if stopped(walker.job, thread):
            return
        for high in range(max(low, other * n_leaves // n_blocks),
                          (other + 1) * n_leaves // n_blocks):
            meet(t, walker, low, high)


cdef void finish_leaf(void* context, int64_t leaf, int thread) noexcept nogil:
    cdef Tournament* t = <Tournament*>context
    settle(t.batches + leaf, &t.walkers[thread].ruler, leaf_lanes(t.tree, leaf))
    deliver(t.batches + leaf, leaf_lanes(t.tree, leaf), t.reducer, thread)


cdef Work search_pairs(Job* job, const Tree* tree, Reducer reducer) noexcept nogil:
    cdef Tournament t
    cdef int64_t round, n_leaves = tree.n_leaves, n_columns = tree.rows.n_columns
    cdef double cycles = tree.n_rows * (3000 + tree.n_rows * (1 + n_columns / 32.0))
    cdef double final_cycles = tree.n_rows * reducer.k * (20 + n_columns / 3.0)
    t.tree, t.reducer = tree, reducer
    # Not a function of the thread count, or the last bits of a sum could be too.
    t.n_blocks = (min(n_leaves, max(64, n_leaves // 8)) - 1) | 1
    t.batches = <Batch*>allocate(job, n_leaves * sizeof(Batch))
    t.lists = <char*>allocate(job, n_leaves * TILE * lane_bytes(reducer.k))
    t.walkers = start_walkers(job, tree, reducer.k, 0, cycles + final_cycles)
    run(job, start_leaf, &t, n_leaves, 50.0 * tree.n_rows)
    for round in range(t.n_blocks):
        t.round = round
        job.progress_span = (job.progress_end - job.progress) / (t.n_blocks - round + 1)
        run(job, play_match, &t, t.n_blocks // 2 + 1, cycles / t.n_blocks)
    job.progress_span = job.progress_end - job.progress
    run(job, finish_leaf, &t, n_leaves, final_cycles)
    return count_work(job, tree, t.walkers)
