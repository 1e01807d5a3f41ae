from libc.stdint cimport int32_t, int64_t

from .job cimport Job


cdef struct Affinity:
    # Lists of the nearest distinct values to each of some values, the value itself first.
    const int32_t* lists
    const double* powers  # of their distances: the square roots of volumes, in any unit
    const int32_t* tie_ends  # the last entry as far, if several points are; else -1
    int64_t n_lists
    int64_t depth
    # The ensemble.
    const int64_t* ks  # rising
    const double* weights
    const double* corrections  # for the bias of a root of two volumes
    int64_t n_ks
    # How often each value is in each of the two samples, as [labelling][sample][value].
    const int32_t* counts
    int64_t n_values
    int64_t n_labellings
    int64_t sizes[2]


cdef void sum_affinities(Job* job, const Affinity* affinity, double* sums) noexcept nogil
