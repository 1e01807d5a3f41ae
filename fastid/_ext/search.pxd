from libc.stdint cimport int64_t, uint8_t

from .job cimport Job
from .reducer cimport Reducer
from .rows cimport Rows
from .tree cimport Tree
from .walkers cimport Work


cdef Work search_own(
    Job* job, const Tree* tree, const uint8_t* chosen, Reducer reducer) noexcept nogil
cdef void search_others(
    Job* job, const Tree* tree, const Rows* queries, Reducer reducer) noexcept nogil
