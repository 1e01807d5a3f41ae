"""The integral of sqrt(f g), from k-nearest-neighbour density ratios (Moon and Hero).

At each point of one sample, the ratio of the other's density to its own comes from the
volumes that hold k points of each. Where ties leave those volumes no meaning, it comes
from the counts in the smaller one.
"""

from libc.math cimport sqrt
from libc.string cimport memset

from .job cimport allocate, run, size_job, stopped


cdef struct Summation:
    Job* job
    const Affinity* affinity
    double* sums
    int32_t* scratch
    int64_t scratch_size


cdef double root_ratio(
    const Affinity* a, int64_t line, const int32_t* counts, int64_t side, int32_t* scratch
) noexcept nogil:
    """The ensemble's root of the other's count over the own sample's, in one volume."""
    cdef const int32_t* own = counts + side * a.n_values
    cdef const int32_t* other = counts + (1 - side) * a.n_values
    cdef const int32_t* values = a.lists + line * a.depth
    cdef const int32_t* tie_ends = a.tie_ends + line * a.depth
    cdef const double* powers = a.powers + line * a.depth
    cdef int64_t most = a.ks[a.n_ks - 1], entry = 0, i, k
    # Entry n of each is where the (n + 1)-th point is listed, or 0 if with the one before.
    cdef int32_t* own_places = scratch
    cdef int32_t* other_places = scratch + most + 1
    # A point is never its own neighbour. Nor are the copies that a bootstrap makes of it.
    cdef int64_t own_here = 0 if tie_ends[0] < 0 else own[values[0]] - 1
    cdef int64_t n_own = own_here, n_other = other[values[0]]
    memset(scratch, 0, 8 * (most + 1))
    while (n_own < most or n_other < most) and entry + 1 < a.depth:
        entry += 1
        own_places[min(n_own, most)] = other_places[min(n_other, most)] = <int32_t>entry
        n_own += own[values[entry]]
        n_other += other[values[entry]]
    cdef int32_t own_place = 0, other_place = 0, end
    cdef double total = 0
    k, entry, n_own, n_other = 0, 0, own_here, other[values[0]]
    for i in range(a.n_ks):
        while k < a.ks[i]:
            own_place = max(own_place, own_places[k])
            other_place = max(other_place, other_places[k])
            k += 1
        end = tie_ends[min(own_place, other_place)]
        if end < 0:
            total += a.weights[i] * a.corrections[i] * powers[own_place] / powers[other_place]
            continue
        while entry < end:
            entry += 1
            n_own += own[values[entry]]
            n_other += other[values[entry]]
        # The quarters cancel the bias of the roots of binomial counts.
        total += a.weights[i] * (n_other > 0) * sqrt(
            (n_other + 0.25 * (1 - n_other / <double>a.sizes[1 - side]))
            / (n_own + 0.75 * (1 - n_own / (a.sizes[side] - 1.0))))
    return total


cdef void sum_labelling(void* context, int64_t labelling, int thread) noexcept nogil:
    cdef Summation* summation = <Summation*>context
    cdef const Affinity* a = summation.affinity
    cdef const int32_t* counts = a.counts + 2 * labelling * a.n_values
    cdef int32_t* scratch = summation.scratch + thread * summation.scratch_size
    cdef const int32_t* own
    cdef int64_t line, side, value
    cdef double total, mean = 0
    for side in range(2):
        own, total = counts + side * a.n_values, 0
        for line in range(a.n_lists):
            value = a.lists[line * a.depth]
            if own[value]:
                total += own[value] * root_ratio(a, line, counts, side, scratch)
            if line % 1024 == 1023 and stopped(summation.job, thread):
                return
        mean += 0.5 * total / a.sizes[side] * sqrt((a.sizes[side] - 1.0) / a.sizes[1 - side])
    summation.sums[labelling] = mean


cdef void sum_affinities(Job* job, const Affinity* affinity, double* sums) noexcept nogil:
    """For each labelling, the listed values' share of the integral, averaged over both ways."""
    cdef int64_t most = affinity.ks[affinity.n_ks - 1], size = 2 * most + 34
    cdef double cycles = 20.0 * affinity.n_labellings * affinity.n_lists * most
    size_job(job, <int64_t>(cycles / 2000), 0, 0)
    cdef Summation summation = Summation(
        job, affinity, sums, <int32_t*>allocate(job, 4 * job.n_threads * size), size)
    run(job, sum_labelling, &summation, affinity.n_labellings, cycles)
