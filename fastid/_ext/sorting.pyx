"""Sorting of distances, and selection of medians."""

from libc.string cimport memcpy, memset

from .kernels cimport scramble


cdef enum:
    FEW = 12
    CROWDED = 24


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


cdef void spread(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil:
    """Deals values into evenly spaced buckets, which leaves each near its sorted place."""
    cdef double* old_values = <double*>scratch
    cdef int32_t* old_rows = <int32_t*>(old_values + n)
    cdef int32_t* buckets = old_rows + n
    cdef int32_t* starts = buckets + n
    cdef int64_t i, first, place, n_buckets = 2 * n if n < 1 << 29 else n
    cdef int32_t count, total = 0, most = 0
    cdef double low = values[0], high = values[0]
    for i in range(n):
        low, high = min(low, values[i]), max(high, values[i])
    if low == high:
        if rows != NULL:
            for i in range(n):
                values[i] = rows[i]
            sort(values, NULL, n, scratch)
            for i in range(n):
                rows[i], values[i] = <int32_t>values[i], low
        return
    # Scaled in two steps, since the quotient alone may overflow.
    cdef double lift = 1e150 if high - low < 1e-150 else 1
    cdef double density = (n_buckets - 1) / ((high - low) * lift)
    memcpy(old_values, values, 8 * n)
    memset(starts, 0, 4 * n_buckets)
    for i in range(n):
        buckets[i] = <int32_t>((values[i] - low) * lift * density)
    for i in range(n):
        starts[buckets[i]] += 1
    for i in range(n_buckets):
        count = starts[i]
        starts[i] = total
        total += count
        most = max(most, count)
    if rows != NULL:
        memcpy(old_rows, rows, 4 * n)
    for i in range(n):
        place = starts[buckets[i]]
        starts[buckets[i]] = <int32_t>(place + 1)
        values[place] = old_values[i]
        if rows != NULL:
            rows[place] = old_rows[i]
    if most <= CROWDED:
        return
    first = 0
    while first + CROWDED < n:
        count = <int32_t>((values[first] - low) * lift * density)
        i = first + CROWDED
        if <int32_t>((values[i] - low) * lift * density) != count:
            first += 1
            continue
        while i < n and <int32_t>((values[i] - low) * lift * density) == count:
            i += 1
        spread(values + first, rows + first if rows != NULL else NULL, i - first, scratch)
        first = i


cdef void sort(double* values, int32_t* rows, int64_t n, void* scratch) noexcept nogil:
    """Sorts finite, non-negative values, with ties by row. `rows` may be NULL."""
    if n > FEW:
        spread(values, rows, n, scratch)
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
