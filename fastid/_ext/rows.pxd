from libc.stdint cimport int32_t, int64_t

from .job cimport Job


cdef enum:
    MOST_ROWS = 0x7fffffc0  # rows are numbered in 32 bits, and come in whole tiles
    MOST_COLUMNS = 1 << 24


cdef struct Rows:
    const char* data
    int64_t n_rows
    int64_t n_columns
    # Rows come in runs: a (y, wavelength, x) cube has a run for each y.
    int64_t run_length
    int64_t run_stride  # strides are in bytes
    int64_t row_stride
    int64_t column_stride
    char kind  # as in NumPy: b, i, u or f
    int item_size
    bint swapped
    double scale  # a power of two, applied on reading, that keeps squares in range


cdef struct RowCache:
    double* values
    int32_t* tags
    int64_t slot_mask


cdef inline const char* row_address(const Rows* rows, int64_t row) noexcept nogil:
    if row < rows.run_length:
        return rows.data + row * rows.row_stride
    return (rows.data + row // rows.run_length * rows.run_stride
            + row % rows.run_length * rows.row_stride)


cdef inline bint is_plain(const Rows* rows) noexcept nogil:
    """Whether the kernels can read the rows as they are."""
    return (rows.kind == b"f" and rows.item_size >= 4 and not rows.swapped
            and rows.column_stride == rows.item_size and rows.scale == 1)


cdef const double* read_columns(
    const Rows* rows, int64_t row, int64_t first, int64_t count, double* scratch) noexcept nogil
cdef double largest_magnitude(const Rows* rows, int64_t row) noexcept nogil
cdef void read_panel(
    const Rows* rows, const int32_t* which, int64_t n_which, int64_t first, int64_t count,
    const double* origin, double scale, double* panel, double* squares) noexcept nogil
cdef void gather_scattered(Job* job, Rows* rows) noexcept nogil
cdef void start_cache(Job* job, RowCache* cache, const Rows* rows) noexcept nogil
cdef void measure_rows(
    const Rows* rows, RowCache* cache, const double* query, const int32_t* which, int64_t count,
    double* squared) noexcept nogil


cdef inline const double* read_row(const Rows* rows, int64_t row, double* scratch) noexcept nogil:
    return read_columns(rows, row, 0, rows.n_columns, scratch)
