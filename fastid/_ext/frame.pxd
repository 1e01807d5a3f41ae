from libc.stdint cimport int32_t, int64_t

from .job cimport Job
from .kernels cimport TILE
from .rows cimport Rows


cdef enum:
    MOST_ROTATED_AXES = 128
    LONGEST_STAGE = 96


cdef struct Frame:
    # coordinates = directions @ ((row - origin) * scale), rounded to float32
    double* origin
    double scale
    double* directions  # NULL: the columns themselves
    int64_t n_axes
    bint partial  # the axes do not span the columns, so keys are only lower bounds
    # Keys are summed a stage at a time, and a query leaves once all 32 are too large.
    int64_t n_stages
    int64_t* stage_ends
    int64_t tile_size  # floats: the axes, each stage's half squared norms, the residuals
    double coordinate_error  # relative to a row's norm
    double key_error


cdef void place_frame(
    Job* job, Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    double largest) noexcept nogil
cdef void set_axes(
    Job* job, Frame* frame, int64_t n_columns, double* directions, int64_t n_axes) noexcept nogil
cdef void project(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which, int64_t n_axes,
    double* panel, double* squares) noexcept nogil
cdef void fill_tile(
    const Frame* frame, const Rows* rows, const int32_t* which, int64_t n_which,
    float* tile) noexcept nogil
cdef void tile_norms(const Frame* frame, const float* tile, double* norms) noexcept nogil


cdef inline const float* tile_halves(
    const Frame* frame, const float* tile, int64_t stage
) noexcept nogil:
    return tile + (frame.n_axes + stage) * TILE


cdef inline const float* tile_residuals(const Frame* frame, const float* tile) noexcept nogil:
    """In a partial frame, upper bounds of the rows' distances from the axes' span."""
    return tile + frame.tile_size - TILE
