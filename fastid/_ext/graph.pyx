"""Costa and Hero's global estimator, and its sampling error."""

from libc.float cimport DBL_MIN
from libc.math cimport isfinite, sqrt
from libc.string cimport memset

from .bootstrap cimport draw_lengths, listed_depth
from .edges cimport EdgeRule, Edges, collect_edges
from .growth cimport MOST_DIMENSION, Fit, Law, fill_gradient, fit_growth, tabulate_law
from .job cimport RANGE_TOO_WIDE, allocate, fail
from .neighborhoods cimport size_for
from .subsamples cimport needed_depth, weigh_ranks

cdef double DROPPED_EDGES = 1e-6


cdef int64_t graph_depth(Job* job, const Graphs* graphs) noexcept nogil:
    return needed_depth(job, graphs, DROPPED_EDGES)


cdef int64_t most_dimensions(const Neighborhoods* source) noexcept nogil:
    return MOST_DIMENSION if source.points == NULL else source.points.rows.n_columns


cdef void total_sums(const Edges* edges, int64_t n_sizes, double* lengths) noexcept nogil:
    cdef int64_t point, q
    memset(lengths, 0, 8 * n_sizes)
    for point in range(edges.n_points):
        for q in range(n_sizes):
            lengths[q] += edges.sums[point * n_sizes + q]


cdef double sampling_variance(
    const Edges* edges, const Graphs* graphs, const double* gradient, int64_t block
) noexcept nogil:
    """From each point's pull on the estimate, or each block's if those scatter more."""
    cdef int64_t point, q, n_sizes = graphs.n_sizes
    cdef double pull, block_pull = 0, by_points = 0, by_blocks = 0
    for point in range(edges.n_points):
        pull = 0
        for q in range(n_sizes):
            pull += gradient[q] * edges.sums[point * n_sizes + q]
        by_points += pull * pull
        block_pull += pull
        if block > 1 and ((point + 1) % block == 0 or point + 1 == edges.n_points):
            by_blocks, block_pull = by_blocks + block_pull * block_pull, 0
    # Neighbours share edges. The allowance was fitted to simulations: see docs/graph-length.md.
    return max(by_points, by_blocks) * (1.12 + 0.06 * sqrt(graphs.k)) ** 2


cdef void average_draws(
    const double* draws, const Graphs* graphs, int64_t n_replicates, double* lengths
) noexcept nogil:
    cdef int64_t q, i
    for q in range(graphs.n_sizes):
        lengths[q] = 0
        for i in range(n_replicates):
            lengths[q] += draws[q * n_replicates + i] / n_replicates


cdef double drawing_variance(
    const double* draws, const Graphs* graphs, int64_t n_replicates, const double* lengths,
    const double* gradient, bint with_sampling
) noexcept nogil:
    """What a finite number of draws adds. Hoeffding's bound can stand in for the sampling error."""
    cdef int64_t q, i
    cdef double scatter, variance = 0
    for q in range(graphs.n_sizes):
        scatter = 0
        for i in range(n_replicates):
            scatter += (gradient[q] * (draws[q * n_replicates + i] - lengths[q])) ** 2
        scatter /= max(n_replicates - 1, 1)
        variance += scatter / n_replicates
        if with_sampling and graphs.sizes[q] < graphs.n:
            variance += scatter * graphs.sizes[q] / (graphs.n - graphs.sizes[q])
    return variance


cdef void estimate_graph_length(
    Job* job, Neighborhoods* source, const Graphs* graphs, Resampling resampling, double* lengths,
    GraphEstimate* estimate
) noexcept nogil:
    """Fills `lengths` with the mean length of the graph at each size."""
    cdef bint drawn = resampling.n_replicates > 0
    cdef int64_t n_sizes = graphs.n_sizes
    cdef int64_t depth = (
        listed_depth(job, source, graphs, resampling) if drawn else graph_depth(job, graphs))
    cdef double* gradient = <double*>allocate(job, 16 * n_sizes)
    cdef const double* draws = NULL
    cdef Law law = tabulate_law(job, graphs, most_dimensions(source))
    cdef Edges edges
    size_for(job, source, max(depth, graphs.k) + resampling.n_replicates)
    job.progress_end = 0.5 if drawn else 1
    edges = collect_edges(
        job, source,
        EdgeRule(graphs.gamma, weigh_ranks(job, graphs, depth), depth, n_sizes if depth else 0),
        depth + 1 if drawn and depth else 0, drawn)
    if drawn:
        draws = draw_lengths(job, source, graphs, resampling, &edges)
    if job.status:
        return
    if drawn:
        average_draws(draws, graphs, resampling.n_replicates, lengths)
    else:
        total_sums(&edges, n_sizes, lengths)
    if not (isfinite(lengths[0]) and lengths[n_sizes - 1] >= DBL_MIN):
        fail(job, RANGE_TOO_WIDE)
        return
    cdef Fit fit = fit_growth(&law, lengths)
    cdef double variance = 0, largest = 0
    cdef int64_t point
    fill_gradient(&law, lengths, fit.continuous, gradient)
    if depth:
        variance += sampling_variance(&edges, graphs, gradient, resampling.block)
    if drawn:
        variance += drawing_variance(
            draws, graphs, resampling.n_replicates, lengths, gradient, depth == 0)
    for point in range(edges.n_points if depth else 0):
        largest = max(largest, edges.sums[point * n_sizes] / lengths[0])
    estimate[0] = GraphEstimate(
        fit.continuous, fit.whole, sqrt(variance), edges.unit, edges.tied_share, largest)
