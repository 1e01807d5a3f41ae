from libc.stdint cimport int64_t

from .job cimport Job
from .reducer cimport Reducer
from .tree cimport Tree
from .walkers cimport Work


cdef bint pairs_pay(const Tree* tree, int64_t k) noexcept nogil
cdef Work search_pairs(Job* job, const Tree* tree, Reducer reducer) noexcept nogil
