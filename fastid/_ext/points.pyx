"""Finds the rows to search: valid and distinct, at a scale where squares do not overflow."""

from libc.math cimport ldexp, log2
from libc.stdint cimport UINT32_MAX, uint32_t
from libc.string cimport memset

from .job cimport allocate, release, run, size_job, stopped, threads_for
from .kernels cimport ceil_div, prefetch, scramble, simd
from .rows cimport gather_scattered, read_row


cdef enum:
    INFINITY_WORD = 0x7ff00000  # upper word of a float64
    # Squares of differences are normal numbers for magnitudes between these powers of two.
    LEAST_EXPONENT = -450
    GREATEST_EXPONENT = 480
    RAISED_EXPONENT = 300  # scaling up stops here, which leaves room for larger queries
    LOOK_AHEAD = 512


cdef struct Tally:
    uint32_t extremes[2]  # see the fingerprint kernel
    int64_t n_invalid
    int64_t n_distinct
    uint64_t digest


cdef struct Census:
    Job* job
    Points* points
    const uint8_t* masked
    uint64_t* salts
    uint32_t* hashes
    double* scratch  # two rows a thread
    Tally* tallies  # one a thread
    int64_t rows_per_task
    int n_shards
    int64_t* shard_starts
    int32_t* table


cdef inline int64_t shard_of(uint32_t hash, int n_shards) noexcept nogil:
    return (hash & 0xffff) * <int64_t>n_shards >> 16


cdef void hash_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Census* census = <Census*>context
    cdef const Rows* rows = &census.points.rows
    cdef int32_t* twins = census.points.twins
    cdef double* scratch = census.scratch + thread * (2 * rows.n_columns + 8)
    cdef Tally tally = census.tallies[thread]
    cdef uint32_t extremes[2]
    cdef int64_t row, first = task * census.rows_per_task
    for row in range(first, min(first + census.rows_per_task, rows.n_rows)):
        extremes[0], extremes[1] = tally.extremes[0], tally.extremes[1]
        census.hashes[row] = <uint32_t>scramble(simd.fingerprint(
            read_row(rows, row, scratch), census.salts, rows.n_columns, extremes))
        if extremes[1] >= INFINITY_WORD or (census.masked != NULL and census.masked[row]):
            twins[row] = INVALID
            tally.n_invalid += 1
        else:
            twins[row] = <int32_t>row
            tally.digest += <uint64_t>census.hashes[row] * (2 * row + 1)
            tally.extremes[0], tally.extremes[1] = extremes[0], extremes[1]
    census.tallies[thread] = tally


cdef bint same_row(const Rows* rows, int64_t one, int64_t other, double* scratch) noexcept nogil:
    cdef const double* a = read_row(rows, one, scratch)
    cdef const double* b = read_row(rows, other, scratch + rows.n_columns)
    cdef int64_t column
    for column in range(rows.n_columns):
        if a[column] != b[column]:
            return False
    return True


cdef void match_rows(void* context, int64_t shard, int thread) noexcept nogil:
    """Enters one share of the hashes in its own table, in order, so first rows win."""
    cdef Census* census = <Census*>context
    cdef const Rows* rows = &census.points.rows
    cdef const uint32_t* hashes = census.hashes
    cdef int32_t* twins = census.points.twins
    cdef int32_t* table = census.table + census.shard_starts[shard]
    cdef uint64_t slot, size = census.shard_starts[shard + 1] - census.shard_starts[shard]
    cdef double* scratch = census.scratch + thread * (2 * rows.n_columns + 8)
    cdef int32_t mine[LOOK_AHEAD]
    cdef int64_t block, row, i, count, n_distinct = 0
    memset(table, 0xff, 4 * size)
    for block in range(ceil_div(rows.n_rows, LOOK_AHEAD)):
        if stopped(census.job, thread):
            return
        count = 0
        for row in range(block * LOOK_AHEAD, min((block + 1) * LOOK_AHEAD, rows.n_rows)):
            mine[count] = <int32_t>row
            count += shard_of(hashes[row], census.n_shards) == shard
        for i in range(count):
            prefetch(table + (hashes[mine[i]] * size >> 32))
        for i in range(count):
            row = mine[i]
            if twins[row] == INVALID:
                continue
            slot = hashes[row] * size >> 32
            while table[slot] >= 0 and not (
                hashes[table[slot]] == hashes[row] and same_row(rows, table[slot], row, scratch)
            ):
                slot = slot + 1 if slot + 1 < size else 0
            if table[slot] < 0:
                table[slot] = <int32_t>row
                n_distinct += 1
            else:
                twins[row] = table[slot]
    census.tallies[thread].n_distinct += n_distinct


cdef void find_repeats(Job* job, Census* census) noexcept nogil:
    cdef int64_t row, shard, n_rows = census.points.rows.n_rows
    cdef int64_t* starts = census.shard_starts
    census.n_shards = threads_for(job, 20.0 * n_rows)
    for shard in range(census.n_shards + 1):
        starts[shard] = 0
    if census.n_shards == 1:
        starts[1] = n_rows
    else:
        for row in range(n_rows):
            starts[shard_of(census.hashes[row], census.n_shards) + 1] += 1
    for shard in range(census.n_shards):
        starts[shard + 1] = starts[shard] + 4 * starts[shard + 1] + 1
    census.table = <int32_t*>allocate(job, 4 * starts[census.n_shards])
    run(job, match_rows, census, census.n_shards, 20.0 * n_rows)
    release(job, census.table)


cdef void choose_scale(Points* points, uint32_t least, uint32_t greatest) noexcept nogil:
    """Scales as little as will do, which for ordinary data is not at all."""
    cdef int top = <int>(greatest >> 20) - 1022
    cdef int bottom = 0 if least == UINT32_MAX else <int>((least + 1) >> 20) - 1023
    cdef int shift = max(0, min(LEAST_EXPONENT - bottom, RAISED_EXPONENT - top))
    cdef int ceiling = 509 - <int>(log2(points.rows.n_columns) / 2 + 1)
    if top > GREATEST_EXPONENT:
        shift = min(max(GREATEST_EXPONENT - top, LEAST_EXPONENT - bottom), ceiling - top, 0)
    points.rows.scale = ldexp(1, shift)
    points.largest = ldexp(1, max(top + shift, <int>LEAST_EXPONENT))


cdef void find_points(
    Job* job, Points* points, const Rows* rows, const uint8_t* masked
) noexcept nogil:
    """`masked`, if not NULL, flags further rows to leave out."""
    cdef int64_t i, n_columns = rows.n_columns
    cdef uint32_t least = UINT32_MAX, greatest = 0
    cdef Census census
    size_job(job, rows.n_rows, n_columns, 20)
    census.job, census.points, census.masked = job, points, masked
    census.rows_per_task = ceil_div(1 << 15, n_columns + 16)
    points.rows, points.are_distances, points.metric = rows[0], False, NULL
    gather_scattered(job, &points.rows)
    points.n_distinct = points.n_invalid = points.digest = 0
    points.twins = <int32_t*>allocate(job, 4 * rows.n_rows)
    census.hashes = <uint32_t*>allocate(job, 4 * rows.n_rows)
    census.salts = <uint64_t*>allocate(job, 8 * n_columns)
    census.scratch = <double*>allocate(job, 8 * job.n_threads * (2 * n_columns + 8))
    census.tallies = <Tally*>allocate(job, job.n_threads * sizeof(Tally))
    census.shard_starts = <int64_t*>allocate(job, 8 * (job.n_threads + 1))
    if job.status:
        return
    for i in range(n_columns):
        census.salts[i] = scramble(i)
    memset(census.tallies, 0, job.n_threads * sizeof(Tally))
    for i in range(job.n_threads):
        census.tallies[i].extremes[0] = UINT32_MAX
    run(job, hash_rows, &census, ceil_div(rows.n_rows, census.rows_per_task),
        rows.n_rows * (n_columns + 30.0))
    if job.status:
        return
    find_repeats(job, &census)
    for i in range(job.n_threads):
        least = min(least, census.tallies[i].extremes[0])
        greatest = max(greatest, census.tallies[i].extremes[1])
        points.digest += census.tallies[i].digest
        points.n_invalid += census.tallies[i].n_invalid
        points.n_distinct += census.tallies[i].n_distinct
    choose_scale(points, least, greatest)
    release(job, census.hashes)


cdef int32_t* list_distinct(Job* job, const Points* points) noexcept nogil:
    cdef int32_t* distinct = <int32_t*>allocate(job, 4 * (points.n_distinct + 1))
    cdef int64_t row, count = 0
    if distinct != NULL:
        for row in range(points.rows.n_rows):
            distinct[count] = <int32_t>row
            count += points.twins[row] == row
    return distinct


cdef void keep_only(Job* job, Points* points, const int32_t* which, int64_t n) noexcept nogil:
    """Makes all but these distinct rows invalid, leaving the old `twins` as they are."""
    cdef int64_t i
    points.twins = <int32_t*>allocate(job, 4 * points.rows.n_rows)
    points.n_distinct, points.n_invalid = n, points.rows.n_rows - n
    if job.status:
        return
    memset(points.twins, 0xff, 4 * points.rows.n_rows)
    for i in range(n):
        points.twins[which[i]] = which[i]
