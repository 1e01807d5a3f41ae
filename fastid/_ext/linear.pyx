"""The principal components of each of many small sets, and what rests on them."""

from libc.math cimport sqrt
from libc.string cimport memcpy, memset

from .components cimport Components, load_set, start_components
from .eigen cimport MOST_LANES, Eigen, find_values, find_vectors
from .inner cimport size_for_sets
from .job cimport allocate, allocate_zeros, run
from .kernels cimport TILE, ceil_div, padded, simd
from .separability cimport Cloud, cloud_scratch_bytes, count_tile


cdef struct Desk:
    # One thread's memory.
    Components components
    double* axes  # [column][component]
    double* coordinates  # [row][component]
    void* scratch


cdef struct Analysis:
    const Sets* sets
    const Whitening* whitening  # NULL if only the variances are wanted
    Desk* desks
    double* out
    double* squares


cdef int64_t count_kept(const Eigen* eigen, int64_t lane, double least_share) noexcept nogil:
    cdef const double* values = eigen.values + lane * eigen.order
    cdef int64_t i, count = 0
    for i in range(eigen.order):
        count += values[i] > least_share * values[0]
    return count


cdef void whiten(Desk* desk, int64_t lane, int64_t n_axes) noexcept nogil:
    """Fills `coordinates`, in any one unit. The Gram matrix's vectors are already those."""
    cdef Components* components = &desk.components
    cdef const Eigen* eigen = &components.eigen
    cdef int64_t i, axis, tile, n = components.n, order = eigen.order, stride = padded(order)
    cdef bint is_gram = components.points.rows.n_columns > n
    cdef double* out = desk.coordinates if is_gram else desk.axes
    cdef double factor
    for axis in range(n_axes):
        factor = 1 if is_gram else 1 / sqrt(eigen.values[lane * order + axis])
        for i in range(order):
            out[i * stride + axis] = (
                eigen.vectors[(axis * order + i) * eigen.n_lanes + lane] * factor)
    if is_gram:
        return
    memset(desk.coordinates, 0, 8 * n * stride)
    for tile in range(ceil_div(n_axes, TILE)):
        simd.product(components.store + lane * components.lane_step, components.width, 1, n,
                     desk.axes + tile * TILE, stride, min(n_axes - tile * TILE, <int64_t>TILE),
                     order, desk.coordinates + tile * TILE, stride)


cdef void project_on_sphere(
    double* coordinates, int64_t n, int64_t n_axes, int64_t stride
) noexcept nogil:
    cdef int64_t i, axis
    cdef double factor
    for i in range(n):
        factor = 0
        for axis in range(n_axes):
            factor += coordinates[i * stride + axis] ** 2
        factor = 1 / sqrt(factor) if factor else 0
        for axis in range(n_axes):
            coordinates[i * stride + axis] *= factor


cdef void count_set(
    const Analysis* analysis, Desk* desk, int64_t lane, int64_t index
) noexcept nogil:
    cdef const Whitening* whitening = analysis.whitening
    cdef const Eigen* eigen = &desk.components.eigen
    cdef int64_t i, tile, first, end, member, total, n = analysis.sets.size
    cdef Cloud cloud = Cloud(desk.coordinates, n, count_kept(eigen, lane, whitening.least_share),
                             padded(eigen.order), whitening.alphas, whitening.n_alphas)
    cdef double* totals = analysis.out + index * cloud.n_alphas
    cdef const int64_t* counts
    whiten(desk, lane, cloud.n_axes)
    if whitening.on_sphere:
        project_on_sphere(desk.coordinates, n, cloud.n_axes, cloud.stride)
    memset(totals, 0, 8 * cloud.n_alphas)
    for tile in range(ceil_div(n, TILE)):
        first, end = tile * TILE, min((tile + 1) * TILE, n)
        # On a sphere the relation is symmetric, so later points stand for earlier ones too.
        counts = count_tile(&cloud, tile, first if whitening.on_sphere else 0,
                            end if whitening.on_sphere else n, desk.scratch)
        for i in range(cloud.n_alphas):
            total = 0
            for member in range(end - first):
                total += counts[i * TILE + member]
            totals[i] += total


cdef void analyse_sets(void* context, int64_t task, int thread) noexcept nogil:
    """A task is one set for each lane of the solver."""
    cdef Analysis* analysis = <Analysis*>context
    cdef const Sets* sets = analysis.sets
    cdef Desk* desk = analysis.desks + thread
    cdef Eigen* eigen = &desk.components.eigen
    cdef int64_t lane, most_kept = 0, first = task * eigen.n_lanes
    cdef int64_t n_loaded = min(sets.n_sets - first, eigen.n_lanes)
    cdef double squares[MOST_LANES]
    cdef double unit = desk.components.unit * sets.points.rows.scale
    for lane in range(n_loaded):
        squares[lane] = load_set(&desk.components, lane, sets.lists + (first + lane) * sets.size)
    find_values(eigen, n_loaded)
    if analysis.whitening == NULL:
        if desk.components.treatment.standardized:
            unit = 1
        memcpy(analysis.out + first * eigen.order, eigen.values, 8 * n_loaded * eigen.order)
        for lane in range(n_loaded):
            analysis.squares[first + lane] = squares[lane] / unit / unit
        return
    for lane in range(n_loaded):
        most_kept = max(most_kept, count_kept(eigen, lane, analysis.whitening.least_share))
    find_vectors(eigen, most_kept)
    for lane in range(n_loaded):
        count_set(analysis, desk, lane, first + lane)


cdef void run_analysis(Job* job, Analysis* analysis, Treatment treatment) noexcept nogil:
    cdef const Sets* sets = analysis.sets
    cdef int64_t thread, n = sets.size, order = min(n, sets.points.rows.n_columns)
    cdef double cycles = n * sets.points.rows.n_columns * (3 + order / 8.0) + 10 * order * order
    cdef bint whitened = analysis.whitening != NULL
    cdef Desk* desk
    size_for_sets(job, sets, cycles)
    analysis.desks = <Desk*>allocate(job, job.n_threads * sizeof(Desk))
    for thread in range(0 if job.status else job.n_threads):
        desk = analysis.desks + thread
        start_components(job, &desk.components, sets.points, n, treatment, whitened)
        if whitened:
            desk.axes = <double*>allocate_zeros(job, 8 * order * padded(order))
            desk.coordinates = <double*>allocate(job, 8 * n * padded(order))
            desk.scratch = allocate(job, cloud_scratch_bytes(order, analysis.whitening.n_alphas))
    run(job, analyse_sets, analysis, ceil_div(sets.n_sets, simd.n_doubles), cycles * sets.n_sets)


cdef void find_inner_variances(
    Job* job, const Sets* sets, Treatment treatment, double* shares, double* squares
) noexcept nogil:
    """Fills each set's falling shares of the variance, and its sum of squares."""
    cdef Analysis analysis = Analysis(sets, NULL, NULL, shares, squares)
    run_analysis(job, &analysis, treatment)


cdef void count_inner_inseparable(
    Job* job, const Sets* sets, const Whitening* whitening, double* counts
) noexcept nogil:
    """Fills [set][alpha] with the ordered pairs that are inseparable once the set is whitened."""
    cdef Analysis analysis = Analysis(sets, whitening, NULL, counts, NULL)
    run_analysis(job, &analysis, Treatment(True, False, NULL))
