"""An estimate from each point's neighbourhood, then a vote (Carter, Raich and Hero)."""

from libc.float cimport DBL_MIN
from libc.math cimport NAN, ceil, isfinite, rint
from libc.stdint cimport int32_t, uint16_t
from libc.string cimport memset

from .closed cimport Closed, start_closed, sum_exactly, sum_roughly
from .components cimport Components, Treatment, count_components, load_set, start_components
from .edges cimport EdgeRule, Edges, collect_edges
from .eigen cimport Eigen, find_values
from .graph cimport graph_depth, most_dimensions
from .growth cimport MOST_DIMENSION, Fit, Law, fit_growth, tabulate_law
from .inner cimport size_for_sets
from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail, run, stopped
from .kernels cimport ceil_div, prefetch, simd
from .neighborhoods cimport size_for
from .points cimport INVALID, Points
from .subsamples cimport needed_depth, weigh_ranks
from .votes cimport vote


cdef enum:
    POINTS_PER_TASK = 64

# Where float32 may be further off than this, even the continuous value is redone in float64.
cdef double ROUGHEST = 1e-4


cdef struct Desk:
    # One thread's memory.
    double* sums
    int32_t* rows
    Closed closed
    Components components


cdef struct Local:
    Job* job
    const LocalSettings* settings
    EdgeRule rule
    Law law
    int64_t most  # dimensions
    Edges edges
    Desk* desks
    uint16_t* whole  # for each point
    double* continuous  # for each row


cdef EdgeRule likelihood_rule(Job* job, int64_t k) noexcept nogil:
    """The mean over j < k of log(T_k / T_j), whose mean over points is one over eq. 5."""
    cdef double* weights = <double*>allocate(job, 8 * k)
    cdef int64_t rank
    for rank in range(0 if job.status else k):
        weights[rank] = 1 if rank == k - 1 else -1 / (k - 1.0)
    return EdgeRule(0, weights, k, 1)


cdef EdgeRule choose_rule(Job* job, const LocalSettings* settings) noexcept nogil:
    cdef const Graphs* graphs = &settings.graphs
    if settings.estimator == PCA:
        return EdgeRule(0, NULL, 0, 0)
    if settings.estimator == MLE:
        return likelihood_rule(job, graphs.k)
    cdef int64_t depth = (
        needed_depth(job, graphs, 0) if settings.closed else graph_depth(job, graphs))
    return EdgeRule(graphs.gamma, weigh_ranks(job, graphs, depth), depth, graphs.n_sizes)


cdef Fit judge(const Local* local, const double* sums) noexcept nogil:
    cdef Fit fit
    cdef double n = local.settings.neighborhood
    if local.settings.estimator == GRAPH_LENGTH:
        if isfinite(sums[0]) and sums[local.rule.n_sums - 1] >= DBL_MIN:
            return fit_growth(&local.law, sums)
        return Fit(NAN, 0, 0)
    fit.continuous = n / max(sums[0], n / <double>MOST_DIMENSION)
    fit.whole = min(max(<int64_t>rint(fit.continuous), 1), local.most)
    fit.margin = (0.5 - abs(fit.continuous - rint(fit.continuous))) / (fit.continuous + 1)
    return fit


cdef Fit estimate_open(const Local* local, Desk* desk, const int32_t* points) noexcept nogil:
    cdef int64_t i, q, n = local.settings.neighborhood, n_sums = local.rule.n_sums
    cdef const double* sums
    cdef double even, odd
    for q in range(n_sums):
        sums, even, odd = local.edges.sums + q, 0, 0
        for i in range(0, n - 1, 2):
            even += sums[points[i] * n_sums]
            odd += sums[points[i + 1] * n_sums]
        desk.sums[q] = even + odd + (sums[points[n - 1] * n_sums] if n & 1 else 0)
    return judge(local, desk.sums)


cdef Fit estimate_closed(const Local* local, Desk* desk, const int32_t* rows) noexcept nogil:
    cdef double error = sum_roughly(&desk.closed, rows, desk.sums)
    cdef Fit fit
    if error < ROUGHEST:
        fit = judge(local, desk.sums)
        if error < fit.margin:
            return fit
    sum_exactly(&desk.closed, rows, desk.sums)
    return judge(local, desk.sums)


cdef void keep_fit(const Local* local, int64_t point, Fit fit) noexcept nogil:
    if not isfinite(fit.continuous):
        fail(local.job, RANGE_TOO_WIDE)
    local.whole[point] = <uint16_t>fit.whole
    local.continuous[point if local.edges.rows == NULL else local.edges.rows[point]] = (
        fit.continuous)


cdef const int32_t* list_rows(const Edges* edges, int64_t point, int32_t* rows) noexcept nogil:
    cdef const int32_t* points = edges.lists + point * edges.n_listed
    cdef int64_t i
    if edges.points == NULL:
        return points
    for i in range(edges.n_listed):
        rows[i] = edges.rows[points[i]]
    return rows


cdef void estimate_linear(void* context, int64_t task, int thread) noexcept nogil:
    """A task is one point for each lane of the eigensolver."""
    cdef Local* local = <Local*>context
    cdef Desk* desk = local.desks + thread
    cdef Eigen* eigen = &desk.components.eigen
    cdef const int32_t* points = local.edges.order + task * eigen.n_lanes
    cdef int64_t lane, n_loaded = min(local.edges.n_points - task * eigen.n_lanes, eigen.n_lanes)
    cdef double count
    for lane in range(n_loaded):
        load_set(&desk.components, lane, list_rows(&local.edges, points[lane], desk.rows))
    find_values(eigen, n_loaded)
    for lane in range(n_loaded):
        count = count_components(
            eigen.values + lane * eigen.order, eigen.order, local.settings.share)
        keep_fit(local, points[lane], Fit(count, <int64_t>ceil(count), 0))


cdef void estimate_points(void* context, int64_t task, int thread) noexcept nogil:
    cdef Local* local = <Local*>context
    cdef const Edges* edges = &local.edges
    cdef Desk* desk = local.desks + thread
    cdef int64_t i, place, point, n = edges.n_listed
    cdef int64_t end = min((task + 1) * POINTS_PER_TASK, edges.n_points)
    cdef Fit fit
    for place in range(task * POINTS_PER_TASK, end):
        point = edges.order[place]
        for i in range(0, min(n, 128), 16):
            prefetch(edges.lists + edges.order[min(place + 2, end - 1)] * n + i)
        if local.settings.closed:
            if stopped(local.job, thread):
                return
            fit = estimate_closed(local, desk, list_rows(edges, point, desk.rows))
        else:
            fit = estimate_open(local, desk, edges.lists + point * n)
        keep_fit(local, point, fit)


cdef void start_desks(Job* job, Local* local, const Points* points) noexcept nogil:
    cdef const LocalSettings* settings = local.settings
    cdef int64_t thread, n = settings.neighborhood
    cdef Desk* desk
    local.desks = <Desk*>allocate_zeros(job, job.n_threads * sizeof(Desk))
    for thread in range(0 if job.status else job.n_threads):
        desk = local.desks + thread
        desk.sums = <double*>allocate(job, 8 * local.rule.n_sums + 64)
        desk.rows = <int32_t*>allocate(job, 4 * n)
        if settings.estimator == PCA:
            start_components(job, &desk.components, points, n, Treatment(True, False, NULL), False)
        elif settings.closed:
            start_closed(job, &desk.closed, points, local.rule, n,
                         local.rule.depth if settings.estimator == MLE
                         else graph_depth(job, &settings.graphs))


cdef void start_local(
    Job* job, Local* local, const LocalSettings* settings, int64_t most, double* continuous
) noexcept nogil:
    memset(local, 0, sizeof(Local))
    local.job, local.settings, local.continuous = job, settings, continuous
    local.most = min(most, <int64_t>MOST_DIMENSION)
    local.rule = choose_rule(job, settings)
    if settings.estimator == GRAPH_LENGTH:
        local.law = tabulate_law(job, &settings.graphs, local.most)


cdef void estimate_all(Job* job, Local* local, const Points* points) noexcept nogil:
    cdef int64_t n = local.settings.neighborhood, n_points = local.edges.n_points
    cdef double cycles = n_points * n * (2.0 * n if local.settings.closed else 10)
    local.whole = <uint16_t*>allocate(job, 2 * n_points)
    start_desks(job, local, points)
    job.progress_span = 1 - job.progress
    if local.settings.estimator == PCA:
        run(job, estimate_linear, local, ceil_div(n_points, simd.n_doubles), cycles)
    else:
        run(job, estimate_points, local, ceil_div(n_points, POINTS_PER_TASK), cycles)


cdef void fill_rows(
    const Local* local, const Neighborhoods* source, double* whole
) noexcept nogil:
    """Gives each row its point's values."""
    cdef int64_t row, twin
    cdef const int32_t* points = local.edges.points
    for row in range(source.n_rows):
        twin = row if points == NULL else source.points.twins[row]
        if twin == INVALID:
            whole[row] = local.continuous[row] = NAN
        else:
            whole[row] = local.whole[row if points == NULL else points[twin]]
            local.continuous[row] = local.continuous[twin]


cdef double estimate_local(
    Job* job, Neighborhoods* source, const LocalSettings* settings, double* whole,
    double* continuous
) noexcept nogil:
    """Fills the voted whole numbers, and the values before rounding and voting, for each row.

    PCA must be closed, and what is closed needs the points. Returns the share of ties.
    """
    cdef int64_t n = settings.neighborhood
    cdef Local local
    start_local(job, &local, settings, most_dimensions(source), continuous)
    size_for(job, source, max(n, local.rule.depth) * (4 if settings.closed else 1))
    job.progress_end = 0.4 if settings.closed else 0.9
    local.edges = collect_edges(
        job, source, EdgeRule(0, NULL, 0, 0) if settings.closed else local.rule, n, False)
    estimate_all(job, &local, source.points)
    local.whole = vote(job, &local.edges, local.whole, settings.n_votes)
    if not job.status:
        fill_rows(&local, source, whole)
    return local.edges.tied_share


cdef void estimate_sets(
    Job* job, const Sets* sets, const LocalSettings* settings, double* whole, double* continuous
) noexcept nogil:
    """The closed form, with no vote, for sets that are given."""
    cdef Local local
    cdef int64_t i
    size_for_sets(job, sets, 2.0 * sets.size * sets.size)
    start_local(job, &local, settings, sets.points.rows.n_columns, continuous)
    local.edges.n_points, local.edges.n_listed = sets.n_sets, sets.size
    local.edges.lists = <int32_t*>sets.lists
    local.edges.order = <int32_t*>allocate(job, 4 * sets.n_sets)
    for i in range(0 if job.status else sets.n_sets):
        local.edges.order[i] = <int32_t>i
    estimate_all(job, &local, sets.points)
    for i in range(0 if job.status else sets.n_sets):
        whole[i] = local.whole[i]
