from libc.stdint cimport int32_t, int64_t

from .gather cimport Gathered
from .job cimport Job
from .neighborhoods cimport Neighborhoods


cdef enum Statistic:
    # Each gives two numbers.
    ANGLES  # at the centre, between pairs of neighbours: the mean cosine and the mean sine
    CHORDS  # the number of tight local measurements, and minus the sum of their logarithms
    VOLUMES  # spanned by vectors from the neighbours' mean, and the products of their lengths
    PROJECTIONS  # of those vectors on each other, and the products of their lengths


cdef struct Shape:
    Statistic statistic
    int64_t k
    double smallest  # for CHORDS: the least share of the radius that is counted
    const int32_t* simplices  # for VOLUMES: [n_simplices][n_edges] ranks; NULL for all pairs
    int64_t n_simplices
    int64_t n_edges
    double* out  # [2][point]
    int64_t n_points


cdef inline int64_t shape_origin(
    const Shape* shape, int64_t centre, const int32_t* nearest
) noexcept nogil:
    """Where the centre does not count, it could be too far off to leave the others any digits."""
    return centre if shape.statistic == ANGLES or shape.statistic == CHORDS else nearest[0]


cdef int64_t shape_scratch_bytes(const Shape* shape) noexcept nogil
cdef void measure_shape(
    const Shape* shape, Gathered* products, int64_t point, double* scratch) noexcept nogil
cdef double find_shapes(Job* job, Neighborhoods* source, const Shape* shape) noexcept nogil
