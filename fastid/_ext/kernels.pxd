from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t


cdef extern from "simd/kernels.h" nogil:
    enum:
        TILE "FASTID_TILE"
        OVERRUN "FASTID_OVERRUN"
        PIECE "FASTID_PIECE"
        RUN "FASTID_RUN"
        CHAIN "FASTID_CHAIN"

    ctypedef struct Lists "fastid_lists":
        float limits[32]
        int32_t counts[32]
        int32_t triggers[32]
        float* keys
        int32_t* positions
        int64_t capacity

    ctypedef struct Stage "fastid_stage":
        const float* queries
        const float* points
        const float* query_halves
        const float* point_halves
        const float* query_scales
        const float* point_scales
        int64_t n_axes
        bint first

    ctypedef uint32_t (*Scan "fastid_scan")(
        const Stage* stage, uint32_t active, const float* limits, float* keys) noexcept nogil

    ctypedef struct Fork "fastid_fork":
        float gaps[2][32]
        uint32_t within[2]
        int nearer

    ctypedef void (*Bound "fastid_bound")(
        const float* queries, const float* shapes, int64_t n_axes, uint32_t active,
        const float* limits, Fork* fork) noexcept nogil

    ctypedef struct Square "fastid_square":
        const double* panels
        int64_t tile_step
        int64_t axis_step
        const double* norms
        int64_t n
        int64_t depth
        bint as_distances
        double* matrix
        int64_t stride

    ctypedef struct Kernels "fastid_kernels":
        const char* name
        bint sketches_pay
        int n_doubles
        Scan scan_by_differences
        Scan scan_by_products
        Scan scan_sketches
        Scan add_tails
        Bound bound_boxes
        Bound bound_balls
        uint32_t (*at_most)(const float* a, const float* b) noexcept nogil
        uint32_t (*collect)(
            Lists* lists, const float* keys, uint32_t active, int32_t first_position,
            uint32_t real) noexcept nogil
        uint32_t (*collect_mirrored)(
            Lists* lists, const float* keys, uint32_t real, int32_t first_position) noexcept nogil
        int64_t (*narrow)(
            float* keys, int64_t n, int64_t k, int64_t n_within, float* bracket) noexcept nogil
        int64_t (*keep)(
            const float* keys, const int32_t* positions, int64_t n, float above, float limit,
            float* to_keys, int32_t* to_positions) noexcept nogil
        void (*rank)(const int32_t* keys, int64_t n, int32_t* ranks) noexcept nogil
        void (*sort_lanes)(
            float* keys, int64_t n_runs, int64_t n_runs_kept, int64_t n_lanes) noexcept nogil
        void (*add_keys)(
            const float* keys, int64_t n_rows, int64_t n_lanes, bint rooted,
            double* totals) noexcept nogil
        void (*exact)(
            const double* query, const char** rows, int64_t n_rows, int64_t n_columns,
            bint single, double* out) noexcept nogil
        uint64_t (*fingerprint)(
            const double* row, const uint64_t* salts, int64_t n, uint32_t* extremes) noexcept nogil
        void (*transpose)(
            const double** rows, int64_t n_rows, const double* origin, double scale,
            int64_t n_columns, double* panel, double* squares) noexcept nogil
        void (*round_tile)(
            const double* panel, int64_t n_axes, float* tile, double* squares) noexcept nogil
        void (*sketch)(
            const double* panel, int64_t n_columns, uint32_t* tile, float* scales,
            double* squares) noexcept nogil
        void (*product)(
            const double* a, int64_t a_row, int64_t a_step, int64_t n_rows, const double* b,
            int64_t b_row, int64_t n_lanes, int64_t depth, double* c, int64_t c_row) noexcept nogil
        void (*logarithms)(
            const double* values, int64_t n, double scale, double* out) noexcept nogil
        void (*accumulate)(
            const double* values, int64_t n, double* totals, int64_t stride) noexcept nogil
        bint (*fill_square)(const Square* square) noexcept nogil
        void (*least)(
            const double* matrix, int64_t n, int64_t stride, int64_t k, uint64_t tag, double* rest,
            double* out) noexcept nogil
        void (*count_below)(
            const double* values, int64_t n_rows, int64_t n_columns, int64_t stride,
            const double* bounds, int64_t n_bounds, int64_t* counts) noexcept nogil
        void (*sum_pairs)(
            const double* products, const double* norms, int64_t n, int64_t stride,
            double* out) noexcept nogil
        void (*sum_chords)(
            const double* products, const double* norms, int64_t n, int64_t stride,
            double smallest, double* out) noexcept nogil
        void (*reflect)(double* matrix, int64_t n, double* coupling, double* work) noexcept nogil
        bint (*sweep)(double* diagonal, double* squared_couplings, int64_t n) noexcept nogil
        void (*converge)(
            const double* diagonal, const double* couplings, int64_t n, const double* value,
            double* vectors, int64_t index, double* work) noexcept nogil
        void (*reflect_back)(
            double* matrix, int64_t n, double* vectors, int64_t n_vectors,
            int64_t order) noexcept nogil

    const Kernels* supported_kernels "fastid_supported_kernels"(int rank)


cdef extern from * nogil:
    int lowest_lane "__builtin_ctz"(uint32_t mask)
    void prefetch "__builtin_prefetch"(const void* address)


cdef const Kernels* simd


cdef inline int take_lane(uint32_t* mask) noexcept nogil:
    cdef int lane = lowest_lane(mask[0])
    mask[0] &= mask[0] - 1
    return lane


cdef inline int count_lanes(uint32_t mask) noexcept nogil:
    mask -= mask >> 1 & 0x55555555U
    mask = (mask & 0x33333333U) + (mask >> 2 & 0x33333333U)
    return ((mask + (mask >> 4)) & 0x0f0f0f0fU) * 0x01010101U >> 24


cdef inline uint32_t first_lanes(int64_t count) noexcept nogil:
    return <uint32_t>((<uint64_t>1 << min(count, <int64_t>TILE)) - 1)


cdef inline int64_t ceil_div(int64_t count, int64_t size) noexcept nogil:
    return (count + size - 1) // size


cdef inline int64_t padded(int64_t count) noexcept nogil:
    """A stride of whole tiles, and a little more to spread rows over the cache's sets."""
    return ceil_div(count, TILE) * TILE + 8


cdef inline uint64_t scramble(uint64_t x) noexcept nogil:
    """SplitMix64's output for state x: a random number from a counter."""
    x = (x + 1) * 0x9e3779b97f4a7c15ULL
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL
    return x ^ (x >> 31)


cdef inline (int64_t, int64_t) lower_pair(int64_t number) noexcept nogil:
    """The row and column of an entry of a lower triangle, counted row by row."""
    cdef int64_t row = 0
    while number > row:
        row += 1
        number -= row
    return row, number
