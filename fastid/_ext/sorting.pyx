"""Sorting of distances, and selection of medians."""

from libc.stdint cimport UINT64_MAX
from libc.string cimport memcpy, memset

from .kernels cimport TILE, scramble, simd


cdef enum:
    FEW = 6
    MOST_RANKED = 128  # a power of two
    CROWD = 16
    MOST_DIGIT_BITS = 13


cdef void sort_few(double* values, int32_t* rows, int64_t n) noexcept nogil:
    """Insertion sort by value, then row. `rows` may be NULL."""
    cdef int64_t i, j
    cdef double value
    cdef int32_t row
    for i in range(1, n):
        value = values[i]
        if values[i - 1] < value:
            continue
        j = i
        if rows == NULL:
            while j and values[j - 1] > value:
                values[j] = values[j - 1]
                j -= 1
        else:
            row = rows[i]
            while j and (values[j - 1] > value or (values[j - 1] == value and rows[j - 1] > row)):
                values[j], rows[j] = values[j - 1], rows[j - 1]
                j -= 1
            rows[j] = row
        values[j] = value


cdef void order_by_rank(double* values, int32_t* rows, int64_t n) noexcept nogil:
    """Sorts on the leading 13 bits of the mantissa, by counting and so without branches."""
    cdef int32_t keys[MOST_RANKED + TILE]
    cdef int32_t ranks[MOST_RANKED + TILE]
    cdef double old_values[MOST_RANKED]
    cdef int32_t old_rows[MOST_RANKED]
    cdef const uint64_t* bits = <const uint64_t*>values
    cdef int64_t i
    for i in range(n):
        keys[i] = <int32_t>((bits[i] >> 39) * MOST_RANKED + i)
        old_values[i] = values[i]
    memset(keys + n, 0, 4 * TILE)
    simd.rank(keys, n, ranks)
    for i in range(n):
        values[ranks[i]] = old_values[i]
    if rows != NULL:
        memcpy(old_rows, rows, 4 * n)
        for i in range(n):
            rows[ranks[i]] = old_rows[i]


cdef struct Radix:
    # A value's key is its place between the least and greatest, in two digits.
    uint64_t low
    int shift
    int digit_bits


cdef inline uint64_t radix_key(Radix radix, uint64_t bits) noexcept nogil:
    return (max(bits, radix.low) - radix.low) >> radix.shift


cdef inline void deal(
    Radix radix, int digit_shift, int32_t* starts, int64_t n, const uint64_t* bits,
    const int32_t* rows, uint64_t* to_bits, int32_t* to_rows
) noexcept nogil:
    cdef int64_t i, place, digit, last_digit = (1 << radix.digit_bits) - 1
    cdef int32_t total = 0
    for i in range(last_digit + 1):
        starts[i], total = total, total + starts[i]
    for i in range(n):
        digit = radix_key(radix, bits[i]) >> digit_shift & last_digit
        place = starts[digit]
        starts[digit] = <int32_t>(place + 1)
        to_bits[place] = bits[i]
        if rows != NULL:
            to_rows[place] = rows[i]


cdef void order_ties(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil:
    cdef double value = values[0]
    cdef int64_t i
    for i in range(n):
        values[i] = rows[i]
    sort(values, NULL, n, scratch)
    for i in range(n):
        rows[i], values[i] = <int32_t>values[i], value


cdef void order_by_radix(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil:
    """Sorts on the bits that vary most, which leaves each value near its place."""
    cdef uint64_t* bits = <uint64_t*>values
    cdef uint64_t* spare_bits = <uint64_t*>scratch
    cdef int32_t* spare_rows = <int32_t*>(spare_bits + n)
    cdef int32_t* counts = spare_rows + n
    cdef uint64_t key, high = 0, below_low = UINT64_MAX
    cdef int64_t i, first, end
    cdef Radix radix = Radix(0, 0, 7)
    for i in range(n):
        # Zero, a row's distance from itself, is kept from stretching the range.
        below_low, high = min(below_low, bits[i] - 1), max(high, bits[i])
    radix.low = below_low if high else 0
    while <int64_t>1 << 2 * radix.digit_bits < 128 * n and radix.digit_bits < MOST_DIGIT_BITS:
        radix.digit_bits += 1
    while (high - radix.low) >> radix.shift >> 2 * radix.digit_bits:
        radix.shift += 1
    cdef int64_t n_digits = 1 << radix.digit_bits
    memset(counts, 0, 8 * n_digits)
    for i in range(n):
        key = radix_key(radix, bits[i])
        counts[key & (n_digits - 1)] += 1
        counts[n_digits + (key >> radix.digit_bits)] += 1
    deal(radix, 0, counts, n, bits, rows, spare_bits, spare_rows)
    deal(radix, radix.digit_bits, counts + n_digits, n, spare_bits,
         NULL if rows == NULL else spare_rows, bits, rows)

    # Long runs of one key would make the closing insertion sort quadratic.
    first = 0
    while first + CROWD < n:
        key, end = radix_key(radix, bits[first]), first + CROWD
        if radix_key(radix, bits[end]) == key:
            while first and radix_key(radix, bits[first - 1]) == key:
                first -= 1
            while end < n and radix_key(radix, bits[end]) == key:
                end += 1
            if radix.shift:
                order_by_radix(values + first, NULL if rows == NULL else rows + first, end - first,
                               scratch)
            elif rows != NULL:
                order_ties(values + first, rows + first, end - first, scratch)
        first = end


cdef void sort(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil:
    """Sorts values that are not negative, with ties by row. `rows` may be NULL."""
    if n > MOST_RANKED:
        order_by_radix(values, rows, n, scratch)
    elif n > FEW:
        order_by_rank(values, rows, n)
    sort_few(values, rows, n)


cdef inline void swap(uint64_t* keys, int64_t i, int64_t j) noexcept nogil:
    keys[i], keys[j] = keys[j], keys[i]


cdef void select(uint64_t* keys, int64_t n, int64_t rank) noexcept nogil:
    """Puts the key of this rank in its place, and smaller keys before it."""
    cdef int64_t i, n_below, n_drawn
    cdef uint64_t pivot, key, a, b, c
    while n > 1:
        if n > 200:
            # The matching rank of a sample lands close to the rank sought.
            n_drawn = 15 if n < 1500 else 63 if n < 30000 else 511
            for i in range(n_drawn):
                swap(keys, i, i + <int64_t>((scramble(n + i) >> 32) * (n - i) >> 32))
            i = rank * n_drawn // n
            select(keys, n_drawn, i)
        else:
            a, b, c = keys[0], keys[n // 2], keys[n - 1]
            pivot = max(min(a, b), min(max(a, b), c))
            i = (pivot == b) * (n // 2) + (pivot == c and pivot != b) * (n - 1)
        swap(keys, i, n - 1)
        pivot = keys[n - 1]
        n_below = 0
        for i in range(n - 1):
            key = keys[i]
            keys[i] = keys[n_below]
            keys[n_below] = key
            # Equal keys go to either side in turn, so that ties cannot stall it.
            n_below += key < pivot + (i & 1)
        swap(keys, n_below, n - 1)
        if n_below == rank:
            return
        if n_below > rank:
            n = n_below
        else:
            keys += n_below + 1
            n -= n_below + 1
            rank -= n_below + 1


cdef void select_values(double* values, int64_t n, int64_t rank) noexcept nogil:
    """Non-negative doubles are in the order of their bits."""
    select(<uint64_t*>values, n, rank)
