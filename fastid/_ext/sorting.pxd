from libc.stdint cimport int32_t, int64_t, uint64_t


cdef inline int64_t sort_scratch_bytes(int64_t n) noexcept nogil:
    return (24 * n + 1152) // 64 * 64


cdef void sort_few(double* values, int32_t* rows, int64_t n) noexcept nogil
cdef void sort(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil
cdef void select(uint64_t* keys, int64_t n, int64_t rank) noexcept nogil
cdef void select_values(double* values, int64_t n, int64_t rank) noexcept nogil
