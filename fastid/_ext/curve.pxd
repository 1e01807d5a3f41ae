from libc.stdint cimport int64_t

from .job cimport Job
from .neighborhoods cimport Neighborhoods


cdef double estimate_curve(
    Job* job, Neighborhoods* source, int64_t k_max, double* inverse, double* direct) noexcept nogil
