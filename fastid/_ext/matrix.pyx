"""Points known only by their distances: a caller's matrix, or a metric called a row at a time."""

from libc.math cimport INFINITY, fabs, frexp, isfinite, ldexp
from libc.stdint cimport uint64_t

from .job cimport NOT_DISTANCES, NOT_FINITE, allocate, fail, run, size_job, stopped
from .kernels cimport OVERRUN, ceil_div, scramble
from .points cimport INVALID
from .rows cimport Rows, measure_rows, read_columns, read_row, start_cache
from .sorting cimport sort, sort_scratch_bytes


cdef enum:
    ROWS_PER_TASK = 16
    CHUNK = 8  # entries tested together
    SYMMETRY_CHECKS = 64
    SAFE_EXPONENT = 200

# A share of a row's largest entry. Matrices made from products are far less exact than their type.
cdef double SLOPPY = 2.0 ** -8


cdef struct Survey:
    Job* job
    Points* points
    bint with_repeats
    double* scratch  # two rows a thread
    double* largest  # of each row
    int32_t* n_missing


cdef struct Scan:
    Job* job
    const Points* points
    const uint8_t* chosen
    Reducer reducer
    int64_t capacity  # of a list
    char** desks  # for each thread: a row, a list's values, its rows, and room to sort it


cdef const double* read_distances(
    Job* job, const Points* points, int64_t row, const int32_t* which, int64_t n, double* scratch
) noexcept nogil:
    """From `row` to the n rows `which`, or to all if that is NULL; at the rows' scale."""
    cdef int64_t i
    if points.metric != NULL:
        points.metric(job, points.metric_context, row, which, n, scratch)
        for i in range(n):
            scratch[i] *= points.rows.scale
    elif which == NULL:
        return read_row(&points.rows, row, scratch)
    else:
        for i in range(n):
            scratch[i] = read_columns(&points.rows, row, which[i], 1, scratch + i)[0]
    return scratch


cdef void start_gauge(Job* job, Gauge* gauge, const Points* points) noexcept nogil:
    gauge.job, gauge.points = job, points
    if not points.are_distances:
        gauge.row = <double*>allocate(job, 8 * points.rows.n_columns)
        start_cache(job, &gauge.cache, &points.rows)


cdef void measure_from(
    Gauge* gauge, int64_t row, const int32_t* which, int64_t n, double* squared
) noexcept nogil:
    cdef const Rows* rows = &gauge.points.rows
    cdef int64_t i
    if not gauge.points.are_distances:
        measure_rows(rows, &gauge.cache, read_row(rows, row, gauge.row), which, n, squared)
        return
    read_distances(gauge.job, gauge.points, row, which, n, squared)
    for i in range(n):
        squared[i] = 0 if which[i] == row else squared[i] * squared[i]


cdef RepeatRule rule_for_repeats(bint single) noexcept nogil:
    return RepeatRule(2.0 ** -7 if single else 2.0 ** -14, 16, 2.0 ** -20 if single else 2.0 ** -40)


cdef inline double nearly_zero(const Points* points) noexcept nogil:
    return rule_for_repeats(points.rows.item_size < 8).nearly_zero


cdef bint is_repeat(
    const Survey* survey, const double* values, int64_t other, double* scratch
) noexcept nogil:
    """Whether a tiny distance is only rounding. If it were real, it would show in third rows."""
    cdef int64_t i, n_far = 0, n = survey.points.rows.n_rows
    cdef const double* others = read_distances(survey.job, survey.points, other, NULL, n, scratch)
    cdef double ratio, gap = values[other]
    cdef RepeatRule rule = rule_for_repeats(survey.points.rows.item_size < 8)
    for i in range(n):
        ratio = values[i] / gap
        if fabs(ratio ** 2 - (others[i] / gap) ** 2) > rule.slack + rule.rounding * ratio ** 2:
            return False
        n_far += not ratio * rule.nearly_zero < 1
    return 2 * n_far > n


cdef void survey_row(Survey* survey, int64_t row, double* scratch) noexcept nogil:
    cdef int64_t i, lane, twin = row, n_missing = 0, n = survey.points.rows.n_rows
    cdef const double* values = read_distances(survey.job, survey.points, row, NULL, n, scratch)
    cdef double highs[CHUNK]
    cdef double lows[CHUNK]
    cdef double sums[CHUNK]
    cdef double largest = 0, least = 0, total = 0, nearest = INFINITY
    for lane in range(CHUNK):
        highs[lane], lows[lane], sums[lane] = 0, INFINITY, 0
    for i in range(n // CHUNK):
        for lane in range(CHUNK):
            highs[lane] = max(highs[lane], values[i * CHUNK + lane])
            lows[lane] = min(lows[lane], values[i * CHUNK + lane])
            sums[lane] += values[i * CHUNK + lane]
    for lane in range(CHUNK):
        largest, least = max(largest, highs[lane]), min(least, lows[lane])
        total += sums[lane]
    if not isfinite(total):
        largest = least = 0
    for i in range(n - n % CHUNK if isfinite(total) else 0, n):
        if isfinite(values[i]):
            largest, least = max(largest, values[i]), min(least, values[i])
        else:
            n_missing += i != row
    if least < -SLOPPY * largest or SLOPPY * largest < fabs(values[row]) < INFINITY:
        fail(survey.job, NOT_DISTANCES)
    for i in range(0 if survey.with_repeats else row):
        if values[i] <= nearly_zero(survey.points) * largest and 0 < nearest > values[i]:
            twin, nearest = i, values[i]
    if 0 < nearest < INFINITY and not is_repeat(survey, values, twin, scratch + n):
        twin = row
    survey.points.twins[row] = <int32_t>(<int64_t>INVALID if n_missing == n - 1 else twin)
    survey.largest[row], survey.n_missing[row] = largest, <int32_t>n_missing


cdef void survey_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Survey* survey = <Survey*>context
    cdef int64_t row, n = survey.points.rows.n_rows
    for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, n)):
        if not stopped(survey.job, thread):
            survey_row(survey, row, survey.scratch + 2 * n * thread)


cdef void check_symmetry(const Survey* survey) noexcept nogil:
    """On a sample of the pairs: enough to tell a matrix of distances from anything else."""
    cdef int32_t pair[2]
    cdef double both[2]
    cdef int64_t check, side, n = survey.points.rows.n_rows
    for check in range(SYMMETRY_CHECKS):
        for side in range(2):
            pair[side] = <int32_t>(scramble(2 * check + side) % n)
        for side in range(2):
            read_distances(survey.job, survey.points, pair[side], pair + 1 - side, 1, both + side)
        if fabs(both[0] - both[1]) > SLOPPY * survey.largest[pair[0]]:
            fail(survey.job, NOT_DISTANCES)


cdef void find_matrix_points(Job* job, Points* points, bint with_repeats) noexcept nogil:
    """As find_points, once the rows and any metric are set.

    A row with no finite distance to another is invalid; any other missing distance is a fault.
    """
    cdef int64_t row, n = points.rows.n_rows
    cdef double largest = 0
    cdef int exponent
    size_job(job, n, n // 32, 0)
    points.are_distances, points.twins = True, <int32_t*>allocate(job, 4 * n)
    points.n_distinct = points.n_invalid = points.digest = 0
    cdef Survey survey = Survey(
        job, points, with_repeats, <double*>allocate(job, 16 * n * job.n_threads),
        <double*>allocate(job, 8 * n), <int32_t*>allocate(job, 4 * n))
    run(job, survey_rows, &survey, ceil_div(n, ROWS_PER_TASK), 2.0 * n * n)
    if job.status:
        return
    check_symmetry(&survey)
    for row in range(n):
        points.n_invalid += points.twins[row] == INVALID
    for row in range(n):
        if points.twins[row] == INVALID:
            continue
        if survey.n_missing[row] != points.n_invalid:
            fail(job, NOT_FINITE)
        points.twins[row] = points.twins[points.twins[row]]
        points.n_distinct += points.twins[row] == row
        largest = max(largest, survey.largest[row])
        points.digest = scramble(points.digest + (<uint64_t*>survey.largest)[row])
    frexp(largest, &exponent)
    points.rows.scale = 1 if abs(exponent) < SAFE_EXPONENT else ldexp(1, min(-exponent, 1000))
    points.largest = 2 * ldexp(points.rows.scale, exponent - 1)


cdef inline bint any_below(const double* values, double limit) noexcept nogil:
    cdef int lane
    cdef double least = limit
    for lane in range(CHUNK):
        least = min(least, values[lane])
    return least < limit


cdef void list_nearest(
    const Scan* scan, int64_t row, const double* values, double* nearest, int32_t* rows
) noexcept nogil:
    """The row itself, then the nearest others, squared."""
    cdef int64_t i, first, count = 0, n = scan.points.rows.n_rows, k = scan.reducer.k - 1
    cdef void* scratch = rows + scan.capacity
    cdef double limit = INFINITY
    nearest[0], rows[0] = 0, <int32_t>row
    nearest, rows = nearest + 1, rows + 1
    for first in range(0, n, 8):
        if first + CHUNK <= n and not any_below(values + first, limit):
            continue
        for i in range(first, min(first + CHUNK, n)):
            nearest[count], rows[count] = max(values[i], 0.0) + 0.0, <int32_t>i
            count += (values[i] < limit) & (i != row) & (scan.points.twins[i] == i)
        if count >= 2 * k:
            sort(nearest, rows, count, scratch)
            count, limit = k, nearest[k - 1]
    sort(nearest, rows, count, scratch)
    for i in range(k):
        nearest[i] *= nearest[i]


cdef void count_nearer(
    const Scan* scan, int64_t row, const double* values, double* counts
) noexcept nogil:
    cdef const double* bounds = scan.reducer.bounds
    cdef int64_t i
    counts[0] = counts[1] = 1
    for i in range(scan.points.rows.n_rows):
        if values[i] * values[i] < bounds[1] and i != row and scan.points.twins[i] == i:
            counts[0] += values[i] * values[i] < bounds[0]
            counts[1] += 1


cdef void scan_rows(void* context, int64_t task, int thread) noexcept nogil:
    cdef Scan* scan = <Scan*>context
    cdef int64_t row, n = scan.points.rows.n_rows
    cdef double* scratch = <double*>scan.desks[thread]
    cdef double* nearest = scratch + n
    cdef int32_t* rows = <int32_t*>(nearest + scan.capacity)
    cdef const double* values
    for row in range(task * ROWS_PER_TASK, min((task + 1) * ROWS_PER_TASK, n)):
        if scan.points.twins[row] != row or (scan.chosen != NULL and not scan.chosen[row]):
            continue
        values = read_distances(scan.job, scan.points, row, NULL, n, scratch)
        if stopped(scan.job, thread):
            return
        if scan.reducer.bounds == NULL:
            list_nearest(scan, row, values, nearest, rows)
        else:
            count_nearer(scan, row, values, nearest)
        scan.reducer.reduce(scan.reducer.state, thread, row, nearest, rows, scan.reducer.k)


cdef void reduce_matrix(
    Job* job, const Points* points, const uint8_t* chosen, Reducer reducer
) noexcept nogil:
    cdef int64_t thread, n = points.rows.n_rows, capacity = 2 * reducer.k + CHUNK + OVERRUN
    cdef Scan scan = Scan(job, points, chosen, reducer, capacity,
                          <char**>allocate(job, job.n_threads * sizeof(char*)))
    for thread in range(0 if job.status else job.n_threads):
        scan.desks[thread] = <char*>allocate(
            job, 8 * n + 12 * capacity + sort_scratch_bytes(capacity))
    job.progress_span = job.progress_end - job.progress
    run(job, scan_rows, &scan, ceil_div(n, ROWS_PER_TASK), n * (n + 200.0 * reducer.k))
