from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .rows cimport Rows


cdef struct Selection:
    const Rows* rows
    const int32_t* which


cdef void add_products(
    const double* left, int64_t n_left, const double* right, int64_t n_right, int64_t stride,
    int64_t depth, double* out, int64_t out_stride) noexcept nogil
cdef void find_moments(
    Job* job, const Selection* selections, int64_t n_selections, int64_t n_which, double unit,
    double* mean, double* scatter) noexcept nogil
