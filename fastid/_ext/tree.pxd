from libc.stdint cimport int32_t, int64_t, uint32_t

from .frame cimport Frame
from .job cimport Job
from .kernels cimport TILE, first_lanes
from .rows cimport Rows
from .splits cimport Split


cdef enum Method:
    AUTO
    KD_TREE
    BALL_TREE
    BRUTE

cdef enum:
    # Nodes are numbered 2 * (the parent's middle leaf), plus 1 on the right.
    ROOT = 1


cdef struct Tree:
    Method method  # BRUTE has leaves but no nodes
    const Rows* rows
    Frame frame
    int32_t* order  # the row at each position; leaf i holds 32 positions from 32 * i
    int64_t n_rows
    int64_t n_leaves
    float* tiles
    float* sketched  # for each position, as in Rounding; NULL if there are no sketches
    bint products_suffice  # for BRUTE; trees decide leaf by leaf
    int64_t n_guides  # the leading axes, on which nodes are split and bounded
    Split* splits
    float* shapes  # a box or a ball for each node
    int64_t shape_size
    # For each node, NULL or a tree that replaces it because this frame blurs its
    # rows together. The whole array is NULL for ordinary data.
    Tree** nested
    int64_t nesting  # how deep they go


cdef inline const float* leaf_tile(const Tree* tree, int64_t leaf) noexcept nogil:
    return tree.tiles + leaf * tree.frame.tile_size


cdef inline int64_t leaf_count(const Tree* tree, int64_t leaf) noexcept nogil:
    return min(tree.n_rows - leaf * TILE, <int64_t>TILE)


cdef inline uint32_t leaf_lanes(const Tree* tree, int64_t leaf) noexcept nogil:
    return first_lanes(tree.n_rows - leaf * TILE)


cdef void start_tree(
    Job* job, Tree* tree, const Rows* rows, int32_t* order, int64_t n_rows,
    double largest) noexcept nogil
cdef int64_t head_axes(int64_t n_columns) noexcept nogil
cdef double choose_axes(Job* job, Tree* tree) noexcept nogil
cdef void build_tree(Job* job, Tree* tree, Method method) noexcept nogil
cdef double tile_extent(const Tree* tree, const float* tile) noexcept nogil
