"""Reads the caller's array where it lies, whatever its type, byte order and strides."""

from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport (
    int8_t, int16_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t)
from libc.string cimport memcpy, memset

from .job cimport allocate, run
from .kernels cimport PIECE, TILE, ceil_div, prefetch, simd


cdef extern from * nogil:
    uint16_t __builtin_bswap16(uint16_t word)
    uint32_t __builtin_bswap32(uint32_t word)
    uint64_t __builtin_bswap64(uint64_t word)


cdef enum:
    CACHE_BYTES = 1 << 20
    GROUP = 64  # rows handled at a time
    FEWEST_GATHERED_COLUMNS = 49

ctypedef fused word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

ctypedef fused number:
    uint8_t
    uint16_t
    uint32_t
    uint64_t
    int8_t
    int16_t
    int32_t
    int64_t
    float
    double


cdef inline void gather(
    const Rows* rows, const char* source, int64_t count, word* out
) noexcept nogil:
    cdef int64_t i, stride = rows.column_stride
    for i in range(count):
        memcpy(out + i, source + i * stride, sizeof(word))
    if rows.swapped:
        for i in range(count):
            if word is uint16_t:
                out[i] = __builtin_bswap16(out[i])
            elif word is uint32_t:
                out[i] = __builtin_bswap32(out[i])
            elif word is uint64_t:
                out[i] = __builtin_bswap64(out[i])


cdef inline void pack(
    const Rows* rows, const char* source, int64_t count, void* out
) noexcept nogil:
    """Puts values side by side, in native byte order."""
    if rows.item_size == 1:
        gather(rows, source, count, <uint8_t*>out)
    elif rows.item_size == 2:
        gather(rows, source, count, <uint16_t*>out)
    elif rows.item_size == 4:
        gather(rows, source, count, <uint32_t*>out)
    else:
        gather(rows, source, count, <uint64_t*>out)


cdef inline void widen(const number* source, int64_t count, double* out) noexcept nogil:
    cdef int64_t i
    for i in range(count):
        out[i] = <double>source[i]


cdef void widen_halves(const uint16_t* source, int64_t count, double* out) noexcept nogil:
    cdef int64_t i
    cdef int exponent
    for i in range(count):
        exponent = source[i] >> 10 & 31
        out[i] = INFINITY if exponent == 31 else (
            ((source[i] & 1023) + (1024 if exponent else 0))
            * <double>(1 << max(exponent, 1)) / <double>(1 << 25))
        if source[i] >> 15:
            out[i] = -out[i]


cdef void decode(const Rows* rows, const char* source, int64_t count, double* out) noexcept nogil:
    """Converts at most PIECE values."""
    cdef uint64_t packed[PIECE]
    cdef int size = rows.item_size
    if rows.swapped or rows.column_stride != size or <uintptr_t>source & (size - 1):
        pack(rows, source, count, packed)
        source = <const char*>packed
    if rows.kind == b"f":
        if size == 2:
            widen_halves(<const uint16_t*>source, count, out)
        elif size == 4:
            widen(<const float*>source, count, out)
        else:
            widen(<const double*>source, count, out)
    elif rows.kind == b"i":
        if size == 1:
            widen(<const int8_t*>source, count, out)
        elif size == 2:
            widen(<const int16_t*>source, count, out)
        elif size == 4:
            widen(<const int32_t*>source, count, out)
        else:
            widen(<const int64_t*>source, count, out)
    elif size == 1:
        widen(<const uint8_t*>source, count, out)
    elif size == 2:
        widen(<const uint16_t*>source, count, out)
    elif size == 4:
        widen(<const uint32_t*>source, count, out)
    else:
        widen(<const uint64_t*>source, count, out)


cdef const double* read_columns(
    const Rows* rows, int64_t row, int64_t first, int64_t count, double* scratch
) noexcept nogil:
    """Part of a row in float64: in place if it is stored so, else in `scratch`."""
    cdef const char* source = row_address(rows, row) + first * rows.column_stride
    cdef int64_t i = 0
    cdef double scale = rows.scale
    if rows.item_size == 8 and is_plain(rows) and not <uintptr_t>source & 7:
        return <const double*>source
    while i < count:
        decode(rows, source + i * rows.column_stride, min(count - i, <int64_t>PIECE), scratch + i)
        i += PIECE
    if scale != 1:
        for i in range(count):
            scratch[i] *= scale
    return scratch


cdef double largest_magnitude(const Rows* rows, int64_t row) noexcept nogil:
    """Infinite if any value is not finite."""
    cdef double scratch[PIECE]
    cdef const double* values
    cdef double largest = 0
    cdef int64_t piece, column, count
    for piece in range(ceil_div(rows.n_columns, PIECE)):
        count = min(rows.n_columns - piece * PIECE, <int64_t>PIECE)
        values = read_columns(rows, row, piece * PIECE, count, scratch)
        for column in range(count):
            if not isfinite(values[column]):
                return INFINITY
            largest = max(largest, fabs(values[column]))
    return largest


cdef void read_panel(
    const Rows* rows, const int32_t* which, int64_t n_which, int64_t first, int64_t count,
    const double* origin, double scale, double* panel, double* squares
) noexcept nogil:
    """Up to PIECE columns of up to 32 rows, less `origin` and scaled, axis by axis.

    Spare lanes repeat the first row. Each lane's sum of squares is added to `squares`.
    """
    cdef double decoded[TILE][PIECE + 8]  # the 8 spreads the rows over the cache's sets
    cdef const double* pieces[TILE]
    cdef int64_t lane
    for lane in range(TILE):
        if lane < n_which:
            pieces[lane] = read_columns(rows, which[lane], first, count, decoded[lane])
        else:
            pieces[lane] = pieces[0]
    simd.transpose(pieces, n_which, origin + first, scale, count, panel, squares)


cdef void pack_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef const Rows* rows = <Rows*>context
    cdef const Rows* packed = rows + 1
    cdef int64_t piece, row, first
    for piece in range(ceil_div(rows.n_columns, TILE)):
        first = piece * TILE
        for row in range(task * GROUP, min((task + 1) * GROUP, rows.n_rows)):
            pack(rows, row_address(rows, row) + first * rows.column_stride,
                 min(rows.n_columns - first, <int64_t>TILE),
                 <char*>row_address(packed, row) + first * rows.item_size)


cdef void gather_scattered(Job* job, Rows* rows) noexcept nogil:
    """Copies wide rows that are strided or swapped, which would be slow at every use."""
    cdef Rows both[2]
    cdef int64_t row_bytes = rows.n_columns * rows.item_size
    if ((rows.column_stride == rows.item_size and not rows.swapped)
            or rows.n_columns < FEWEST_GATHERED_COLUMNS):
        return
    both[0] = rows[0]
    rows.data = <char*>allocate(job, rows.n_rows * row_bytes)
    rows.run_length, rows.row_stride, rows.column_stride = rows.n_rows, row_bytes, rows.item_size
    rows.swapped = False
    both[1] = rows[0]
    run(job, pack_rows, both, ceil_div(rows.n_rows, GROUP), 3.0 * rows.n_rows * rows.n_columns)


cdef void start_cache(Job* job, RowCache* cache, const Rows* rows) noexcept nogil:
    """Rows that need decoding are kept, since nearby queries share their neighbours."""
    cdef int64_t n_slots = 1
    if is_plain(rows):
        cache.values = NULL
        return
    while n_slots < rows.n_rows and 2 * n_slots * (8 * rows.n_columns + 4) <= CACHE_BYTES:
        n_slots *= 2
    cache.slot_mask = n_slots - 1
    cache.values = <double*>allocate(job, n_slots * (8 * rows.n_columns + 4))
    if cache.values != NULL:
        cache.tags = <int32_t*>(cache.values + n_slots * rows.n_columns)
        memset(cache.tags, 0xff, 4 * n_slots)


cdef int64_t fetch_rows(
    const Rows* rows, RowCache* cache, const int32_t* which, int64_t count, const char** addresses
) noexcept nogil:
    """Decodes rows into the cache until one would displace another. Returns how many."""
    cdef double* values
    cdef int64_t i, earlier, slot
    for i in range(count):
        slot = which[i] & cache.slot_mask
        values = cache.values + slot * rows.n_columns
        addresses[i] = <const char*>values
        if cache.tags[slot] != which[i]:
            for earlier in range(i):
                if addresses[earlier] == addresses[i]:
                    return i
            addresses[i] = <const char*>read_row(rows, which[i], values)
            cache.tags[slot] = which[i]
    return count


cdef void measure_rows(
    const Rows* rows, RowCache* cache, const double* query, const int32_t* which, int64_t count,
    double* squared
) noexcept nogil:
    """The deciding squared distances from `query` to the rows `which`."""
    cdef const char* addresses[GROUP]
    cdef bint single = cache.values == NULL and rows.item_size == 4
    cdef int64_t i, size
    while count > 0:
        if cache.values == NULL:
            size = min(count, <int64_t>GROUP)
            for i in range(size):
                addresses[i] = row_address(rows, which[i])
                prefetch(addresses[i])
        else:
            size = fetch_rows(rows, cache, which, min(count, <int64_t>simd.n_doubles), addresses)
        simd.exact(query, addresses, size, rows.n_columns, single, squared)
        which += size
        squared += size
        count -= size
