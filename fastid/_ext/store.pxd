from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .points cimport Points
from .rows cimport Rows
from .tree cimport Method, Tree


cdef struct Index:
    Points points
    Tree tree  # of the distinct rows only, so that repeats cost the search nothing
    int32_t* next_copies  # the next row equal to each, or -1; NULL if there are no repeats


cdef void build_index(
    Job* job, Index* index, Method method, int64_t k, int64_t n_queries) noexcept nogil
cdef void build_general_index(Job* job, Index* index, Method method) noexcept nogil
cdef void store_neighbors(
    Job* job, const Index* index, const Rows* queries, int64_t k, double* distances,
    int64_t* indices) noexcept nogil
