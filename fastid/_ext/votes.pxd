from libc.stdint cimport int64_t, uint16_t

from .edges cimport Edges
from .job cimport Job


cdef uint16_t* vote(Job* job, const Edges* edges, uint16_t* values, int64_t n_votes) noexcept nogil
