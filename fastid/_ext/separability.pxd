from libc.stdint cimport int64_t

from .job cimport Job


cdef struct Cloud:
    # Point x is inseparable from y, at the margin alpha < 1, if x . y >= alpha x . x.
    const double* coordinates  # [point][stride]
    int64_t n_points
    int64_t n_axes
    int64_t stride
    const double* alphas
    int64_t n_alphas


cdef int64_t cloud_scratch_bytes(int64_t n_axes, int64_t n_alphas) noexcept nogil
cdef const int64_t* count_tile(
    const Cloud* cloud, int64_t tile, int64_t first, int64_t doubled, void* scratch) noexcept nogil
cdef void count_inseparable(Job* job, const Cloud* cloud, double* counts) noexcept nogil
