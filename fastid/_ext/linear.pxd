from libc.stdint cimport int64_t

from .components cimport Treatment
from .inner cimport Sets
from .job cimport Job


cdef struct Whitening:
    double least_share  # of the largest variance, that a component must pass to be kept
    bint on_sphere
    const double* alphas  # see Cloud
    int64_t n_alphas


cdef void find_inner_variances(
    Job* job, const Sets* sets, Treatment treatment, double* shares,
    double* squares) noexcept nogil
cdef void count_inner_inseparable(
    Job* job, const Sets* sets, const Whitening* whitening, double* counts) noexcept nogil
