from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .rows cimport Rows


cdef struct Gram:
    double* products  # the lower triangle, in whole tiles
    double* norms  # squared
    int64_t n_rows
    int64_t stride


cdef Gram make_gram(
    Job* job, const Rows* rows, const int32_t* which, int64_t n_which,
    const double* origin) noexcept nogil
cdef void gram_distances(const Gram* gram, int64_t row, double* squared) noexcept nogil
