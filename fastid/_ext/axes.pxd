from libc.stdint cimport int32_t, int64_t

from .frame cimport Frame
from .job cimport Job
from .rows cimport Rows


cdef struct Axes:
    double* directions  # orthonormal, [count][n_columns], roughly by falling variance
    int64_t count
    double share  # of the sample's variance that they hold


cdef Axes principal_axes(
    Job* job, const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    int64_t wanted) noexcept nogil
