"""The Levina-Bickel estimator at one k: eqs. 3, 4 and 5 of Asensio Ramos et al. (2007).

Each query gives S, the sum over j < k of log(T_k / T_j).
"""

from libc.math cimport M_LN2, NAN, fabs, frexp, log, sqrt
from libc.stdint cimport int32_t, uint64_t
from libc.string cimport memcpy, memset

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail, run
from .kernels cimport ceil_div
from .neighborhoods cimport count_distinct, reduce_neighborhoods, size_for
from .points cimport INVALID
from .reducer cimport COUNTER_SPACING, Reducer
from .ties cimport is_flat, tied_above


cdef enum:
    ROWS_PER_TASK = 1 << 13
    PRIOR_QUERIES = 10
    BLOCK = 512  # ratios of mantissas whose product cannot overflow


cdef struct Moments:
    double sum
    double squares


cdef struct Part:
    int64_t n_queries
    int64_t n_flat
    Moments sums  # of S
    Moments locals


cdef struct Summation:
    Job* job
    const Neighborhoods* source
    double numerator
    double* local  # holds S until the search is over, negated if the row is flat
    int64_t* n_tied
    Part* parts


cdef inline double mantissa(uint64_t bits) noexcept nogil:
    cdef double value
    bits = bits & 0x000fffffffffffffULL | 0x3ff0000000000000ULL
    memcpy(&value, &bits, 8)
    return value


cdef void sum_logs(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    """One logarithm a row: of the product of the ratios, with its exponent kept apart."""
    cdef Summation* summation = <Summation*>state
    cdef const uint64_t* bits = <const uint64_t*>squared  # in the same order as the values
    cdef uint64_t furthest = 0
    cdef int64_t i, block, n_tied = -1, n_zero = 0
    for i in range(n):
        furthest = max(furthest, bits[i])
    cdef double reciprocal = 1 / mantissa(furthest), radius = (<double*>&furthest)[0]
    cdef double tied = tied_above(radius)
    # The row's distance from itself is 0, and its mantissa of 1 is cancelled here.
    cdef double product = mantissa(furthest)
    cdef int64_t exponent = -(n - 1) * <int64_t>(furthest >> 52)
    cdef int carried
    for block in range(ceil_div(n, BLOCK)):
        if block:
            product = frexp(product, &carried)
            exponent += carried
        for i in range(block * BLOCK, min((block + 1) * BLOCK, n)):
            n_zero += bits[i] >> 52 == 0
            n_tied += squared[i] > tied
            exponent += bits[i] >> 52
            product *= mantissa(bits[i]) * reciprocal
    if n_zero > 1:
        fail(summation.job, RANGE_TOO_WIDE)
    cdef double total = max(-0.5 * (log(product) + exponent * M_LN2), 0.0)
    summation.local[row] = (
        -total if is_flat(summation.source, row, total / (n - 2), radius) else total)
    summation.n_tied[thread * COUNTER_SPACING] += n_tied


cdef inline int64_t task_end(const Summation* summation, int64_t task) noexcept nogil:
    return min((task + 1) * ROWS_PER_TASK, summation.source.n_rows)


cdef void clear_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Summation* summation = <Summation*>context
    cdef int64_t row
    for row in range(task * ROWS_PER_TASK, task_end(summation, task)):
        summation.local[row] = NAN


cdef inline void add(Moments* moments, double value, double square) noexcept nogil:
    moments.sum += value
    moments.squares += square


cdef void sum_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Summation* summation = <Summation*>context
    cdef Part part
    cdef double value
    cdef int64_t row
    memset(&part, 0, sizeof(Part))
    for row in range(task * ROWS_PER_TASK, task_end(summation, task)):
        value = summation.local[row]
        if value != value:
            continue
        part.n_queries += 1
        add(&part.sums, fabs(value), value * value)
        if value <= 0:
            part.n_flat += 1
            summation.local[row] = NAN
            continue
        value = summation.numerator / value
        add(&part.locals, value, value * value)
        summation.local[row] = value
    summation.parts[task] = part


cdef void copy_to_repeats(void* context, int64_t task, int thread) noexcept nogil:
    cdef Summation* summation = <Summation*>context
    cdef const int32_t* twins = summation.source.points.twins
    cdef int64_t row
    for row in range(task * ROWS_PER_TASK, task_end(summation, task)):
        if twins[row] != row and twins[row] != INVALID:
            summation.local[row] = summation.local[twins[row]]


cdef double relative_error(Moments moments, int64_t n, int64_t k, double overlap) noexcept nogil:
    """The standard error of a mean over queries, as a share of that mean.

    `overlap` is what shared neighbours add to the relative variance of one query, in
    units of 1 / (k - 1): the relative variance of S for evenly spread points.
    """
    cdef double even = 1.0 / (k - 1)
    cdef double scatter = max(n * moments.squares / (moments.sum * moments.sum) - 1, 0.0) * n
    # A few queries say little of their scatter, so it starts from that of even points.
    cdef double spread = (scatter + PRIOR_QUERIES * even) / (n - 1 + PRIOR_QUERIES)
    return sqrt(max(spread + overlap * even, spread / 2) / n)


cdef void estimate_mle(
    Job* job, Neighborhoods* source, int64_t k, bint unbiased, double* local, Estimate* estimate
) noexcept nogil:
    """Fills `local` with eq. 3 for every row, or NaN where there is none.

    Unless `unbiased`, it has k - 1 in place of k - 2.
    """
    size_for(job, source, k)
    cdef int64_t i, n_tied = 0, n_tasks = ceil_div(source.n_rows, ROWS_PER_TASK)
    cdef Summation summation = Summation(
        job, source, k - 1 - unbiased, local,
        <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads),
        <Part*>allocate(job, n_tasks * sizeof(Part)))
    cdef Part total
    run(job, clear_rows, &summation, n_tasks, 4.0 * source.n_rows)
    reduce_neighborhoods(job, source, Reducer(sum_logs, &summation, k + 1, NULL))
    run(job, sum_rows, &summation, n_tasks, 6.0 * source.n_rows)
    if count_distinct(source) < source.n_rows:
        run(job, copy_to_repeats, &summation, n_tasks, 2.0 * source.n_rows)
    if job.status:
        return
    # Parts are added in a fixed order, so the thread count cannot change the result.
    memset(&total, 0, sizeof(Part))
    for i in range(n_tasks):
        total.n_queries += summation.parts[i].n_queries
        total.n_flat += summation.parts[i].n_flat
        add(&total.sums, summation.parts[i].sums.sum, summation.parts[i].sums.squares)
        add(&total.locals, summation.parts[i].locals.sum, summation.parts[i].locals.squares)
    for i in range(job.n_threads):
        n_tied += summation.n_tied[i * COUNTER_SPACING]
    cdef int64_t n = total.n_queries, n_local = n - total.n_flat
    estimate.n_flat = total.n_flat
    estimate.tied_share = n_tied / (n * (k - 1.0))
    estimate.inverse = n * (k - 1.0) / total.sums.sum if n_local else NAN
    estimate.direct = total.locals.sum / n_local
    # The overlaps were fitted to simulations: see docs/mle.md.
    cdef double share = <double>n / count_distinct(source)
    estimate.inverse_error = estimate.inverse * relative_error(
        total.sums, n, k, share * (1 - 0.75 / sqrt(k)))
    estimate.direct_error = estimate.direct * relative_error(
        total.locals, n_local, k, share * (1 - 3.3 / (max(estimate.inverse, 1.0) + 1.5)))
