from .job cimport Job
from .points cimport Points


cdef void find_depths(Job* job, const Points* points, double* out) noexcept nogil
