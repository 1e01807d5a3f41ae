from libc.stdint cimport int64_t

from .neighborhoods cimport Neighborhoods
from .subsamples cimport Graphs


cdef class Source:
    cdef Neighborhoods source
    cdef object held


cdef Graphs describe_graphs(int64_t n, int64_t k, double gamma, sizes)
