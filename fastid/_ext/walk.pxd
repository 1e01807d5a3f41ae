from libc.stdint cimport int32_t, int64_t, uint32_t

from .rows cimport Rows
from .tree cimport Tree
from .walkers cimport Walker


cdef int32_t home_leaf(const Tree* tree, const float* coordinates) noexcept nogil
cdef uint32_t scan_tiles(
    Walker* walker, const Tree* tree, const float* queries, int64_t leaf, uint32_t active,
    const float* limits, bint all_keys) noexcept nogil
cdef void walk(
    Walker* walkers, const Tree* tree, const Rows* source, const int32_t* which,
    const int32_t* leaves, int64_t count) noexcept nogil
