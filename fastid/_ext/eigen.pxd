from libc.stdint cimport int64_t

from .job cimport Job


cdef enum:
    MOST_LANES = 8


cdef struct Eigen:
    # One thread's solver. Entry i of lane j is at i * n_lanes + j.
    int64_t order
    int64_t n_lanes
    double* matrix  # packed lower triangles
    double* diagonal  # of the tridiagonal forms
    double* couplings  # between i and i + 1
    double* work
    double* values  # [lane][order]: falling, and adding up to 1 or 0
    double* vectors  # [vector][entry]
    void* sort_scratch


cdef void start_eigen(Job* job, Eigen* eigen, int64_t order, bint with_vectors) noexcept nogil
cdef double load_matrix(
    Eigen* eigen, int64_t lane, const double* lower, int64_t stride) noexcept nogil
cdef void find_values(Eigen* eigen, int64_t n_loaded) noexcept nogil
cdef void find_vectors(Eigen* eigen, int64_t n_vectors) noexcept nogil
