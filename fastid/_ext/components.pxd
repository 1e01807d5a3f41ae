from libc.stdint cimport int32_t, int64_t

from .eigen cimport Eigen
from .job cimport Job
from .points cimport Points


cdef struct Treatment:
    # What is done to a set of rows, in this order, before its variances are found.
    bint centred
    bint standardized
    # NULL, or [row][column]: one more than the row whose value goes there, negative to flip it.
    const int32_t* shuffle


cdef struct Components:
    # One thread's means of finding the principal variances of sets of n rows.
    const Points* points
    Treatment treatment
    int64_t n
    double unit  # keeps sums of squares in range
    int64_t width  # the stride of `values`
    double* values  # [row][column]: the set last treated
    int64_t lane_step  # from one lane's values to the next's, if they are kept for the vectors
    double* store
    double* spare
    double* sums  # three rows
    double* matrix  # the scatter or Gram matrix, whichever is smaller
    Eigen eigen


cdef void start_components(
    Job* job, Components* components, const Points* points, int64_t n, Treatment treatment,
    bint with_vectors) noexcept nogil
cdef double load_set(Components* components, int64_t lane, const int32_t* which) noexcept nogil
cdef double count_components(const double* variances, int64_t n, double share) noexcept nogil
