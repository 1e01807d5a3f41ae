from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .kernels cimport TILE
from .rows cimport Rows


cdef struct Frame:
    # A row's coordinates are directions @ ((row - origin) * scale), in float32. What
    # the directions miss is its tail, which is kept as sketches, row by row.
    double* origin
    double scale
    # Scaled columns are clamped to this, which can only bring rows closer together.
    double edge
    double* directions  # NULL: the columns themselves
    bint sketched  # the columns themselves as sketches, two to an axis
    int64_t n_axes
    int64_t tail_words  # for each row
    # Keys are summed a stage at a time, and a query leaves once all 32 are too large.
    int64_t n_stages
    int64_t* stage_ends
    # A tile is the axes, the tails, half squared norms (a row for each stage and one for
    # the tails), and a row of scales for each sketch. These count floats.
    int64_t halves
    int64_t scales
    int64_t tile_size
    # Relative errors, derived in docs/search.md.
    double coordinate_error
    double sketch_error
    double key_error
    double stretch
    double longest_tail  # of the rows searched


cdef struct Rounding:
    # For each lane of a tile of queries: a point at distance d has a key of at most
    # ((d + drift) * stretch)^2 + fuzz. And unless either row was clamped, d is at most
    # (sqrt(key + fuzz) + drift) * stretch.
    double norms[TILE]
    double drifts[TILE]
    double fuzzes[TILE]
    double sketched[TILE]  # the length of the part that is kept in sketches
    double floors[TILE]  # what the tails add to every key, at least


cdef double* find_origin(
    Job* job, const Rows* rows, const int32_t* which, int64_t n_which) noexcept nogil
cdef void place_frame(
    Job* job, Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    double largest) noexcept nogil
cdef void set_axes(
    Job* job, Frame* frame, int64_t n_columns, double* directions, int64_t n_axes) noexcept nogil
cdef void set_sketched(Job* job, Frame* frame, int64_t n_columns) noexcept nogil
cdef int64_t largest_tile(int64_t n_columns) noexcept nogil
cdef void project(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_axes,
    double* panel) noexcept nogil
cdef void fill_tile(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    float* tile) noexcept nogil
cdef void bound_rounding(
    const Frame* frame, const float* tile, bint by_products, Rounding* rounding) noexcept nogil


cdef inline const float* tail_halves(const Frame* frame, const float* tile) noexcept nogil:
    return tile + frame.halves + frame.n_stages * TILE
