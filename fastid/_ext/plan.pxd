from libc.stdint cimport int64_t

from .job cimport Job
from .points cimport Points
from .tree cimport Method, Tree


cdef void plan_search(
    Job* job, Tree* tree, const Points* points, Method method, int64_t k,
    int64_t n_queries) noexcept nogil
