from libc.stdint cimport int64_t, uint64_t

from .edges cimport Edges
from .job cimport Job
from .neighborhoods cimport Neighborhoods
from .subsamples cimport Graphs


cdef struct Resampling:
    int64_t n_replicates  # for each size; 0 asks for the exact mean instead
    int64_t block  # consecutive points that are drawn together
    uint64_t seed


cdef int64_t listed_depth(
    Job* job, const Neighborhoods* source, const Graphs* graphs,
    Resampling resampling) noexcept nogil
cdef double* draw_lengths(
    Job* job, const Neighborhoods* source, const Graphs* graphs, Resampling resampling,
    const Edges* edges) noexcept nogil
