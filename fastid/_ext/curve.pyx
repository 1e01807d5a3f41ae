"""The Levina-Bickel estimator at every k, from one sort of each row's distances."""

from libc.float cimport DBL_MIN
from libc.math cimport NAN, fabs, sqrt
from libc.stdint cimport int32_t

from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail
from .kernels cimport OVERRUN, ceil_div, simd
from .neighborhoods cimport reduce_neighborhoods, size_for
from .reducer cimport COUNTER_SPACING, Reducer
from .sorting cimport sort, sort_scratch_bytes
from .ties cimport count_ties, is_flat, share_tied


cdef enum:
    # The rows of totals that the accumulate kernel keeps; a sum's error follows it.
    SUMS = 0
    RECIPROCALS = 2
    COUNTS = 4
    N_TOTALS = 5


cdef struct Curve:
    Job* job
    const Neighborhoods* source
    int64_t stride
    double* totals  # [thread][N_TOTALS][stride], from k = 3
    char* scratch
    int64_t scratch_bytes
    int64_t* n_tied


cdef void add_row(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    cdef Curve* curve = <Curve*>state
    cdef double* logs = <double*>(curve.scratch + thread * curve.scratch_bytes)
    cdef int64_t k
    sort(squared, NULL, n, logs)
    if squared[1] < DBL_MIN:
        fail(curve.job, RANGE_TOO_WIDE)
        return
    curve.n_tied[thread * COUNTER_SPACING] += count_ties(squared, n)
    simd.logarithms(squared + 1, n - 1, 1 / (sqrt(squared[1]) * sqrt(squared[n - 1])), logs + 1)
    # S_k = S_(k-1) + (k - 1) log(T_k / T_(k-1)), whose terms are never negative.
    cdef double total = 0, weight = 0
    for k in range(2, n):
        weight += 0.5
        total += weight * (logs[k] - logs[k - 1])
        logs[k - 1] = total
    for k in range(3, n):
        if not is_flat(curve.source, row, logs[k - 1] / (k - 1), squared[k]):
            break
        logs[k - 1] = -fabs(logs[k - 1])
    simd.accumulate(logs + 2, n - 3, curve.totals + thread * N_TOTALS * curve.stride,
                    curve.stride)


cdef double total_over_threads(const Curve* curve, int row, int64_t index) noexcept nogil:
    """Rounding errors are carried along, so the split among threads leaves no trace."""
    cdef const double* entry
    cdef double total = 0, error = 0, before, taken
    cdef int thread
    for thread in range(curve.job.n_threads):
        entry = curve.totals + (thread * N_TOTALS + row) * curve.stride + index
        before, total = total, total + entry[0]
        if row != COUNTS:
            taken = total - before
            error += (before - (total - taken)) + (entry[0] - taken) + entry[curve.stride]
    return total + error


cdef double estimate_curve(
    Job* job, Neighborhoods* source, int64_t k_max, double* inverse, double* direct
) noexcept nogil:
    """Fills eq. 5 and eq. 4 for k = 3 to k_max, with NaN where every neighbour ties.

    Returns the share of tied neighbours, as in an Estimate at a small k.
    """
    size_for(job, source, k_max)
    cdef int64_t k, stride = ceil_div(k_max + OVERRUN, 8) * 8 | 8
    cdef int64_t scratch_bytes = sort_scratch_bytes(k_max + OVERRUN)
    cdef Curve curve = Curve(
        job, source, stride, <double*>allocate_zeros(job, 8 * N_TOTALS * stride * job.n_threads),
        <char*>allocate(job, scratch_bytes * job.n_threads), scratch_bytes,
        <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads))
    cdef double count
    reduce_neighborhoods(job, source, Reducer(add_row, &curve, k_max + 1, NULL))
    if job.status:
        return 0
    for k in range(3, k_max + 1):
        count = total_over_threads(&curve, COUNTS, k - 3)
        inverse[k - 3] = direct[k - 3] = NAN
        if count:
            inverse[k - 3] = source.n_queries * (k - 1) / total_over_threads(&curve, SUMS, k - 3)
            direct[k - 3] = (k - 2) * total_over_threads(&curve, RECIPROCALS, k - 3) / count
    return share_tied(job, curve.n_tied, source.n_queries, k_max + 1)
