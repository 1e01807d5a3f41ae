from libc.stdint cimport int64_t, uint8_t

from .job cimport Job
from .points cimport Points
from .reducer cimport Reducer


cdef bint dense_pays(const Points* points, int64_t k) noexcept nogil
cdef void reduce_densely(
    Job* job, const Points* points, const uint8_t* chosen, Reducer reducer) noexcept nogil
