"""Fits a dimension m to the growth of a graph's length with the size p of the sample.

The length is c Gamma(p + 1) / Gamma(p + s) with s = gamma / m, which tends to Costa and
Hero's c p^(1 - s). Least squares over c leaves the s whose shape is nearest in angle.
"""

from libc.math cimport INFINITY, exp, fabs, log, log1p, sqrt

from .job cimport allocate


cdef enum:
    N_STEPS = 128  # of s, up to that of m = 0.5
    COARSE_STEP = 16
    STIRLING_LEAST = 16


cdef double log_rising(double p, double s, double* slope) noexcept nogil:
    """log(Gamma(p + s) / Gamma(p)) and its derivative by s. lgamma would cancel at large p."""
    cdef double value = 0
    slope[0] = 0
    while p < STIRLING_LEAST:
        value -= log1p(s / p)
        slope[0] -= 1 / (p + s)
        p += 1
    cdef double a = 1 / (p + s), b = 1 / p, log_sum = log(p + s)
    slope[0] += log_sum - a / 2 - a ** 2 / 12 + a ** 4 / 120 - a ** 6 / 252
    return value + ((p - 0.5) * log1p(s * b) + s * (log_sum - 1)
                    + (a - b) / 12 - (a ** 3 - b ** 3) / 360 + (a ** 5 - b ** 5) / 1260)


cdef inline double dot(const double* a, const double* b, int64_t n) noexcept nogil:
    cdef double total = 0
    cdef int64_t i
    for i in range(n):
        total += a[i] * b[i]
    return total


cdef void fill_shape(const Graphs* graphs, double s, double* shape, double* tangent) noexcept nogil:
    cdef int64_t q, n = graphs.n_sizes
    cdef double first = log_rising(graphs.sizes[0], s, tangent)
    for q in range(n):
        shape[q] = graphs.sizes[q] * exp(first - log_rising(graphs.sizes[q], s, tangent + q))
    cdef double norm = sqrt(dot(shape, shape, n))
    for q in range(n):
        shape[q] /= norm
        tangent[q] *= -shape[q]
    cdef double along = dot(shape, tangent, n)
    for q in range(n):
        tangent[q] -= along * shape[q]


cdef inline double step_of(const Law* law) noexcept nogil:
    return 2 * law.graphs.gamma / <double>N_STEPS


cdef Law tabulate_law(Job* job, const Graphs* graphs, int64_t most) noexcept nogil:
    cdef int64_t i, n = graphs.n_sizes
    cdef Law law
    law.graphs, law.most = graphs, min(most, <int64_t>MOST_DIMENSION)
    law.shapes = <double*>allocate(job, 8 * n * (N_STEPS + 1))
    law.tangents = <double*>allocate(job, 8 * n * (N_STEPS + 1))
    law.borders = <double*>allocate(job, 8 * n * law.most)
    if job.status:
        return law
    for i in range(law.most):
        fill_shape(graphs, graphs.gamma / (i + 1), law.borders + i * n, law.tangents)
    for i in range((law.most - 1) * n):
        law.borders[i] = law.borders[i + n] - law.borders[i]
    for i in range(N_STEPS + 1):
        fill_shape(graphs, i * step_of(&law), law.shapes + i * n, law.tangents + i * n)
    return law


cdef inline double pull(const Law* law, const double* lengths, int64_t step) noexcept nogil:
    """Positive where a larger s fits better."""
    return dot(law.tangents + step * law.graphs.n_sizes, lengths, law.graphs.n_sizes)


cdef double best_step(const Law* law, const double* lengths) noexcept nogil:
    cdef int64_t i, j, best = 0, n = law.graphs.n_sizes
    cdef double cosine, largest = -INFINITY
    for j in range(N_STEPS // COARSE_STEP + 1):
        i = j * COARSE_STEP
        cosine = dot(law.shapes + i * n, lengths, n)
        best, largest = (i if cosine > largest else best), max(cosine, largest)
    cdef int64_t low = best - (0 if pull(law, lengths, best) > 0 else COARSE_STEP)
    if not 0 <= low < N_STEPS:
        return best
    i = COARSE_STEP
    while i > 1:
        i >>= 1
        low += i * (pull(law, lengths, low + i) > 0)
    # The step as a cubic in the pull, taken where that is zero.
    cdef int64_t first = min(max(low - 1, 0), <int64_t>N_STEPS - 3)
    cdef double pulls[4]
    cdef double above, below, step = 0
    for i in range(4):
        pulls[i] = pull(law, lengths, first + i)
    for i in range(1, 4):
        above, below = i, 1
        for j in range(4):
            if j != i:
                above, below = above * (pulls[j] / largest), below * (pulls[j] - pulls[i]) / largest
        step += above / below
    return first + step if low - 1e-6 <= first + step <= low + 1 + 1e-6 else low + 0.5


cdef Fit fit_growth(const Law* law, const double* lengths) noexcept nogil:
    """The lengths must be positive."""
    cdef int64_t m, q, n = law.graphs.n_sizes
    cdef double side, size, s = best_step(law, lengths) * step_of(law)
    cdef const double* border
    cdef Fit fit
    fit.continuous = law.graphs.gamma / max(s, law.graphs.gamma / <double>MOST_DIMENSION)
    fit.whole = min(max(<int64_t>fit.continuous, 1), law.most)
    fit.margin = 1
    for m in range(max(fit.whole - 1, 1), min(fit.whole + 2, law.most)):
        border, size = law.borders + (m - 1) * n, 0
        side = dot(border, lengths, n)
        for q in range(n):
            size += fabs(border[q]) * lengths[q]
        fit.margin = min(fit.margin, fabs(side) / size)
        fit.whole += m == fit.whole and side > 0
    return fit


cdef void fill_gradient(
    const Law* law, const double* lengths, double dimension, double* gradient
) noexcept nogil:
    """The derivative of the fitted dimension by each length. `gradient` has room for two."""
    cdef int64_t q, n = law.graphs.n_sizes
    cdef double s = law.graphs.gamma / dimension
    fill_shape(law.graphs, s, gradient + n, gradient)
    cdef double factor = -dimension / s / (
        dot(gradient, gradient, n) * dot(gradient + n, lengths, n))
    for q in range(n):
        gradient[q] *= factor
