from libc.stdint cimport int64_t, uint64_t

from .job cimport Job
from .points cimport Points
from .reducer cimport Reducer
from .tree cimport Method


cdef struct Neighborhoods:
    # Where an estimator gets its neighbours: from a search of `points`, or else `stored`.
    const Points* points
    Method method  # on return, the one used
    const double* stored  # [n_rows][n_stored] sorted distances, without the row itself
    int64_t n_stored
    int64_t n_rows
    int64_t n_queries  # fewer than the distinct rows: a random sample of them
    uint64_t seed
    int64_t n_distances  # on return, how many were evaluated, roughly or exactly


cdef int64_t count_distinct(const Neighborhoods* source) noexcept nogil
cdef void size_for(Job* job, const Neighborhoods* source, int64_t k) noexcept nogil
cdef void reduce_neighborhoods(Job* job, Neighborhoods* source, Reducer reducer) noexcept nogil
