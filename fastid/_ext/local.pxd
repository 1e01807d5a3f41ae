from libc.stdint cimport int64_t

from .inner cimport Sets
from .job cimport Job
from .neighborhoods cimport Neighborhoods
from .subsamples cimport Graphs


cdef enum Estimator:
    GRAPH_LENGTH
    MLE
    PCA


cdef struct LocalSettings:
    Estimator estimator
    int64_t neighborhood  # points, with the centre
    bint closed  # edges stay within the neighbourhood
    int64_t n_votes
    Graphs graphs  # of the neighbourhood if closed, else of all points; the MLE takes its k
    double share  # of the variance, for PCA


cdef double estimate_local(
    Job* job, Neighborhoods* source, const LocalSettings* settings, double* whole,
    double* continuous) noexcept nogil
cdef void estimate_sets(
    Job* job, const Sets* sets, const LocalSettings* settings, double* whole,
    double* continuous) noexcept nogil
