"""The memory and counters of a search's walkers: a convoy of them for each thread."""

from .candidates cimport lane_bytes, lay_out_batch, start_ruler
from .frame cimport largest_tile
from .job cimport allocate, allocate_zeros, threads_for
from .kernels cimport OVERRUN, ceil_div


cdef Walker* start_convoy(
    Job* job, const Tree* tree, int64_t k, int64_t n_lanes, int thread
) noexcept nogil:
    cdef int64_t i, n_walkers = max(ceil_div(n_lanes, TILE), 1)
    cdef int64_t size = largest_tile(tree.rows.n_columns) if tree.nesting else tree.frame.tile_size
    cdef Walker* walkers = <Walker*>allocate(job, n_walkers * sizeof(Walker))
    cdef Walker* walker
    cdef Ruler ruler
    cdef char* lists
    cdef float* tiles
    start_ruler(job, &ruler, tree.rows, k)
    n_lanes = min(n_lanes, <int64_t>TILE)
    for i in range(n_walkers):
        lists = <char*>allocate(job, n_lanes * lane_bytes(k) + 8 * OVERRUN)
        tiles = <float*>allocate(job, 4 * size * (tree.nesting + 1))
        if job.status:
            return NULL
        walker = walkers + i
        lay_out_batch(&walker.batch, k, n_lanes, lists)
        walker.job, walker.thread, walker.own_tiles, walker.own_tile_size = job, thread, tiles, size
        walker.n_leaves_scanned = walker.n_pairs = walker.n_pair_axes = walker.n_forks = 0
        walker.n_tails, walker.ruler, walker.n_followers = 0, ruler, n_walkers - 1 - i
    return walkers


cdef Walker** start_walkers(
    Job* job, const Tree* tree, int64_t k, int64_t n_lanes, double cycles
) noexcept nogil:
    """Enough for `n_lanes` queries, for each thread that a run of this cost will use; then NULL."""
    cdef int thread, n_threads = threads_for(job, cycles)
    cdef Walker** walkers = <Walker**>allocate_zeros(job, (n_threads + 1) * sizeof(Walker*))
    for thread in range(n_threads):
        if not job.status:
            walkers[thread] = start_convoy(job, tree, k, n_lanes, thread)
    return walkers


cdef Work count_work(const Job* job, const Tree* tree, Walker** walkers) noexcept nogil:
    cdef Work work = Work(0, 0)
    cdef const Walker* walker
    cdef int64_t i
    while not job.status and walkers[0] != NULL:
        for i in range(1 + walkers[0].n_followers):
            walker = walkers[0] + i
            work.n_distances += walker.n_pairs * TILE
            work.n_products += walker.n_pair_axes * TILE + walker.n_tails * tree.frame.tail_words
        walkers += 1
    return work
