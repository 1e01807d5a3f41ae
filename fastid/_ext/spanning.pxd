from libc.stdint cimport int32_t, int64_t, uint8_t

from .job cimport Job


cdef struct Draws:
    # Subsamples whose spanning trees are wanted, and the powers of their edges to be summed.
    const uint8_t* bits  # [draw][(n_points + 7) // 8], the lowest bit first
    int64_t n_draws
    const double* powers
    int64_t n_powers


cdef struct Links:
    # Each point's nearest others, rank by rank: most are never read past the first few.
    int32_t* others  # [rank][point]
    double* lengths
    int64_t depth
    int64_t n_points
    const int32_t* numbers  # each point's bit in a draw; NULL for its own number


cdef struct Forest:
    # One thread's memory. A component goes by the number of one of its points.
    int32_t* labels  # each point's component, or -1 if it was not drawn
    int32_t* cursors  # each point's first link that may leave its component
    double* clear  # once that is past the last: nothing outside is nearer than this
    int32_t* members
    int64_t n_members
    int32_t* roots
    int64_t n_roots
    # For each component:
    int32_t* parents
    int32_t* sizes
    int32_t* targets  # where its shortest known edge leads
    double* shortest
    double* unseen  # no edge that the links miss is shorter
    double* edges  # the tree's
    int64_t n_edges


cdef void start_forest(Job* job, Forest* forest, int64_t n_points) noexcept nogil
cdef void plant(Forest* forest, const Links* links, const Draws* draws, int64_t draw) noexcept nogil
cdef int64_t follow_links(Forest* forest, const Links* links) noexcept nogil
cdef void join_components(Forest* forest) noexcept nogil
cdef void sum_edges(
    const Forest* forest, const Draws* draws, double unit, double* logs) noexcept nogil
