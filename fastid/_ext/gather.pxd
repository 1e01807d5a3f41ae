from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .matrix cimport Gauge
from .points cimport Points


cdef struct Gathered:
    # One thread's square matrix of a set of n rows: their products or their squared distances.
    Gauge gauge
    int64_t n
    int64_t stride
    double* matrix
    double* norms  # squared
    double* panels


cdef void start_gathered(
    Job* job, Gathered* gathered, const Points* points, int64_t n) noexcept nogil
cdef void gather_products(Gathered* gathered, int64_t origin, const int32_t* which) noexcept nogil
cdef void products_within(
    Gathered* gathered, const Gathered* outer, int64_t origin, const int32_t* which) noexcept nogil
cdef void gather_distances(Gathered* gathered, const int32_t* which) noexcept nogil
