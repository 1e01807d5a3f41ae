from libc.stdint cimport int64_t

from .job cimport Job
from .neighborhoods cimport Neighborhoods


cdef struct Estimate:
    double inverse  # eq. 5
    double direct  # eq. 4
    double inverse_error
    double direct_error
    int64_t n_flat  # queries whose k neighbours are all equally far
    double tied_share  # of the nearer neighbours, those as far as the k-th


cdef void estimate_mle(
    Job* job, Neighborhoods* source, int64_t k, bint unbiased, double* local,
    Estimate* estimate) noexcept nogil
