"""The lengths of the graphs of random subsamples, drawn without replacement.

A subsample's graph is read off the whole set's lists of neighbours. If a list runs out,
or the subsamples are too small for lists to pay, the subsample is searched by itself.
"""

from libc.stdint cimport int32_t, uint8_t
from libc.string cimport memset

from .edges cimport EdgeRule, collect_edges
from .job cimport TOO_SHALLOW, Inner, allocate, end_inner, fail, run, start_inner
from .kernels cimport ceil_div, scramble
from .points cimport Points, keep_only
from .subsamples cimport needed_depth
from .tree cimport AUTO


cdef enum:
    DEEPEST_LIST = 256  # or, for a large k, this many times k:
    DEEPEST_MULTIPLE = 8

cdef double UNFINISHED = -1
cdef double SHARE_SEARCHED = 0.02  # of the subsamples, roughly


cdef struct Bootstrap:
    Job* job
    const Neighborhoods* source
    const Graphs* graphs
    Resampling resampling
    const Edges* edges
    uint8_t* flags  # [thread][point]
    double* lengths  # [size][replicate]


cdef int64_t listed_depth(
    Job* job, const Neighborhoods* source, const Graphs* graphs, Resampling resampling
) noexcept nogil:
    """How many neighbours to list for each point, or 0 for none."""
    if source.stored != NULL:
        return source.n_stored
    cdef int64_t deepest = max(<int64_t>DEEPEST_LIST, DEEPEST_MULTIPLE * graphs.k)
    if graphs.k * graphs.n > deepest * graphs.sizes[0]:
        return 0
    cdef int64_t depth = needed_depth(job, graphs, SHARE_SEARCHED / (graphs.k * graphs.sizes[0]))
    if depth > deepest:
        return 0
    # Dependent points are each other's neighbours, and are left out together.
    return min(depth * min(resampling.block, 3), deepest, graphs.n - 1)


cdef void draw(const Bootstrap* bootstrap, int64_t task, uint8_t* flags) noexcept nogil:
    """Flags one subsample, from a stream of its own. The last block drawn is cut to fit."""
    cdef int64_t n = bootstrap.graphs.n, block = bootstrap.resampling.block
    cdef int64_t size = bootstrap.graphs.sizes[task // bootstrap.resampling.n_replicates]
    cdef uint64_t counter = scramble(bootstrap.resampling.seed + task)
    cdef uint64_t n_blocks = ceil_div(n, block)
    # Drawing the lesser part, kept or left out, makes second draws of a block rare.
    cdef uint8_t mark = 2 * size <= n
    cdef int64_t first, count, wanted = size if mark else n - size
    memset(flags, not mark, n)
    while wanted:
        first, counter = scramble(counter) % n_blocks * block, counter + 1
        if flags[first] != mark:
            count = min(block, n - first, wanted)
            memset(flags + first, mark, count)
            wanted -= count


cdef inline bint repeats_first(const Bootstrap* bootstrap, int64_t task) noexcept nogil:
    """Whether the task is a later draw of the whole set."""
    cdef int64_t n_replicates = bootstrap.resampling.n_replicates
    return (task % n_replicates != 0
            and bootstrap.graphs.sizes[task // n_replicates] == bootstrap.graphs.n)


cdef void read_lists(void* context, int64_t task, int thread) noexcept nogil:
    cdef Bootstrap* bootstrap = <Bootstrap*>context
    cdef const Edges* edges = bootstrap.edges
    cdef uint8_t* flags = bootstrap.flags + thread * edges.n_points
    cdef int64_t point, entry, end, n_missing
    cdef double length, total = 0
    bootstrap.lengths[task] = UNFINISHED
    if edges.n_listed == 0 or repeats_first(bootstrap, task):
        return
    draw(bootstrap, task, flags)
    for point in range(edges.n_points):
        if not flags[point]:
            continue
        entry, end = point * edges.n_listed + 1, (point + 1) * edges.n_listed
        length, n_missing = 0, bootstrap.graphs.k
        while n_missing and entry < end:
            length += flags[edges.lists[entry]] * edges.lengths[entry]
            n_missing -= flags[edges.lists[entry]]
            entry += 1
        if n_missing:
            return
        total += length
    bootstrap.lengths[task] = total


cdef double search_subsample(
    Job* job, const Bootstrap* bootstrap, const uint8_t* flags, int64_t size
) noexcept nogil:
    cdef const Graphs* graphs = bootstrap.graphs
    cdef int32_t* drawn = <int32_t*>allocate(job, 4 * (size + 1))
    cdef Points points = bootstrap.source.points[0]
    cdef Neighborhoods subsample = bootstrap.source[0]
    cdef double* ones = <double*>allocate(job, 8 * graphs.k)
    cdef double total = 0
    cdef int64_t i, count = 0
    subsample.points, subsample.stored, subsample.method = &points, NULL, AUTO
    subsample.n_queries = size
    if job.status:
        return 0
    for i in range(graphs.n):
        drawn[count] = bootstrap.edges.rows[i]
        count += flags[i]
    keep_only(job, &points, drawn, size)
    for i in range(graphs.k):
        ones[i] = 1
    cdef Edges edges = collect_edges(
        job, &subsample, EdgeRule(graphs.gamma, ones, graphs.k, 1), 0, False)
    for i in range(0 if job.status else size):
        total += edges.sums[i]
    return total


cdef void search_unfinished(void* context, int64_t task, int thread) noexcept nogil:
    cdef Bootstrap* bootstrap = <Bootstrap*>context
    cdef uint8_t* flags = bootstrap.flags + thread * bootstrap.graphs.n
    cdef Inner inner
    if bootstrap.lengths[task] != UNFINISHED or repeats_first(bootstrap, task):
        return
    if bootstrap.source.points == NULL:
        fail(bootstrap.job, TOO_SHALLOW)
        return
    draw(bootstrap, task, flags)
    start_inner(&inner, bootstrap.job, thread)
    bootstrap.lengths[task] = search_subsample(
        &inner.job, bootstrap, flags,
        bootstrap.graphs.sizes[task // bootstrap.resampling.n_replicates])
    end_inner(&inner)


cdef double* draw_lengths(
    Job* job, const Neighborhoods* source, const Graphs* graphs, Resampling resampling,
    const Edges* edges
) noexcept nogil:
    """The length of each subsample's graph, as [size][replicate]."""
    cdef int64_t task, n_tasks = graphs.n_sizes * resampling.n_replicates
    cdef Bootstrap bootstrap = Bootstrap(
        job, source, graphs, resampling, edges, <uint8_t*>allocate(job, job.n_threads * graphs.n),
        <double*>allocate(job, 8 * n_tasks))
    cdef double cycles = 8.0 * n_tasks * graphs.n * graphs.k
    job.progress_span = 0.9 - job.progress if edges.n_listed else 0
    run(job, read_lists, &bootstrap, n_tasks, cycles if edges.n_listed else 0)
    # Many searches take a thread each. The few that lists leave take all the threads in turn.
    job.progress_span = 1 - job.progress
    run(job, search_unfinished, &bootstrap, n_tasks, 0 if edges.n_listed else cycles)
    for task in range(0 if job.status else n_tasks):
        if repeats_first(&bootstrap, task):
            bootstrap.lengths[task] = bootstrap.lengths[task - 1]
    return bootstrap.lengths
