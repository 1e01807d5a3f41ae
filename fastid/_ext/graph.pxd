from libc.stdint cimport int64_t

from .bootstrap cimport Resampling
from .job cimport Job
from .neighborhoods cimport Neighborhoods
from .subsamples cimport Graphs


cdef enum:
    LARGEST_GAMMA = 8


cdef struct GraphEstimate:
    double dimension
    int64_t whole
    double stderr
    double unit  # the lengths are of distances, at the rows' scale, times this
    double tied_share
    double largest_share  # of the smallest graph's length, that one point has


cdef int64_t graph_depth(Job* job, const Graphs* graphs) noexcept nogil
cdef int64_t most_dimensions(const Neighborhoods* source) noexcept nogil
cdef void estimate_graph_length(
    Job* job, Neighborhoods* source, const Graphs* graphs, Resampling resampling, double* lengths,
    GraphEstimate* estimate) noexcept nogil
