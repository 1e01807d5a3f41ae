from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .rows cimport Rows

# LAPACK's dsyev. It is handed in, so that SciPy is loaded only by those who need it.
ctypedef void (*EigenSolver)(
    char* jobz, char* uplo, int* n, double* a, int* lda, double* w, double* work, int* lwork,
    int* info) noexcept nogil


cdef struct Components:
    # One thread's means of finding the principal variances of a set of n rows.
    const Rows* rows
    EigenSolver solve
    int64_t n
    int order  # of the scatter or Gram matrix, whichever is smaller
    int stride
    double* centred
    double* mean
    double* scratch
    double* matrix
    double* variances  # largest first, in no particular unit
    double* work


cdef void start_components(
    Job* job, Components* components, const Rows* rows, int64_t n,
    EigenSolver solve) noexcept nogil
cdef void find_variances(Components* components, const int32_t* which) noexcept nogil
cdef double count_components(const double* variances, int64_t n, double share) noexcept nogil
