from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .points cimport Points
from .ranks cimport Ranks
from .shapes cimport Shape
from .spanning cimport Draws


cdef struct Sets:
    const Points* points
    const int32_t* lists  # [set][size]: distinct rows
    int64_t n_sets
    int64_t size


cdef void size_for_sets(Job* job, const Sets* sets, double cycles) noexcept nogil
cdef void find_inner_ranks(Job* job, const Sets* sets, const Ranks* ranks) noexcept nogil
cdef void count_inner_pairs(
    Job* job, const Sets* sets, const int64_t* ranks, double* out) noexcept nogil
cdef void find_inner_shapes(Job* job, const Sets* sets, const Shape* shape) noexcept nogil
cdef void find_inner_tree_lengths(
    Job* job, const Sets* sets, const Draws* draws, double* logs) noexcept nogil
