from libc.stdint cimport int64_t

from .job cimport Job
from .subsamples cimport Graphs


cdef enum:
    MOST_DIMENSION = 1024


cdef struct Law:
    # Unit vectors of the lengths that each s = gamma / m predicts, one entry a size.
    const Graphs* graphs
    int64_t most  # whole dimension
    double* shapes  # at evenly spaced s, from 0
    double* tangents  # their derivatives by s
    double* borders  # the shape of m + 1 less that of m, for m from 1


cdef struct Fit:
    double continuous  # from 0.5 to MOST_DIMENSION
    int64_t whole
    double margin  # a relative change in the lengths below this leaves `whole` as it is


cdef Law tabulate_law(Job* job, const Graphs* graphs, int64_t most) noexcept nogil
cdef Fit fit_growth(const Law* law, const double* lengths) noexcept nogil
cdef void fill_gradient(
    const Law* law, const double* lengths, double dimension, double* gradient) noexcept nogil
