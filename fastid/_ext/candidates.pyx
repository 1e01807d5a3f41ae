"""The one selection: from float32 candidates to the exact k nearest.

A query's list holds every point whose key is within its limit. The limit is the
largest key that a true neighbour could have, given the rounding bounds derived in
docs/search.md. Candidates are measured in float64 as late as possible, so that
usually only k are.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport INT32_MAX
from libc.string cimport memcpy

from .frame cimport Frame
from .job cimport allocate
from .kernels cimport OVERRUN, ceil_div, simd, take_lane
from .rows cimport measure_rows, read_row, start_cache
from .sorting cimport select


cdef enum:
    BATCH_BYTES = 4 << 20


cdef inline int64_t list_step(int64_t k) noexcept nogil:
    return max(k // 2, 4)


cdef inline int64_t list_crowd(int64_t k) noexcept nogil:
    return k + min(k, 64 + k // 4) + 8


cdef inline int64_t list_capacity(int64_t k) noexcept nogil:
    return ceil_div(list_crowd(k) + list_step(k) + TILE + OVERRUN, 8) * 8


cdef int64_t lane_bytes(int64_t k) noexcept nogil:
    return ceil_div(8 * list_capacity(k) + 12 * k, 8) * 8


cdef int64_t lanes_for(int64_t k) noexcept nogil:
    """Fewer queries go together when k is huge, so that a thread's lists stay small."""
    cdef int64_t n_lanes = TILE
    while n_lanes > 1 and n_lanes * lane_bytes(k) > BATCH_BYTES:
        n_lanes //= 2
    return n_lanes


cdef void lay_out_batch(Batch* batch, int64_t k, int64_t n_lanes, char* memory) noexcept nogil:
    """`memory` holds n_lanes * lane_bytes(k)."""
    cdef int lane
    batch.k, batch.bounds, batch.outside = k, NULL, NULL
    batch.step, batch.crowd = <int32_t>list_step(k), <int32_t>list_crowd(k)
    batch.lists.capacity = list_capacity(k)
    batch.lists.keys = <float*>memory
    batch.lists.positions = <int32_t*>(batch.lists.keys + n_lanes * batch.lists.capacity)
    batch.best_squared = <double*>(batch.lists.positions + n_lanes * batch.lists.capacity)
    batch.best_rows = <int32_t*>(batch.best_squared + n_lanes * k)
    for lane in range(TILE):
        batch.lists.limits[lane] = 0


cdef void start_ruler(Job* job, Ruler* ruler, const Rows* rows, int64_t k) noexcept nogil:
    start_cache(job, &ruler.cache, rows)
    ruler.n_measured = 0
    cdef int64_t size = list_capacity(k) + k
    ruler.query = <double*>allocate(job, 8 * (rows.n_columns + 3 * size))
    if ruler.query != NULL:
        ruler.squared = ruler.query + rows.n_columns
        ruler.spare = <uint64_t*>(ruler.squared + size)
        ruler.keys = <float*>(ruler.spare + size)
        ruler.rows = <int32_t*>(ruler.keys + size)


cdef void start_queries(
    Batch* batch, const Rows* source, const int32_t* which, uint32_t lanes
) noexcept nogil:
    cdef int lane
    cdef Query* query
    batch.source = source
    while lanes:
        lane = take_lane(&lanes)
        query = &batch.queries[lane]
        query.row, query.n_best, query.worst, query.worst_row = which[lane], 0, INFINITY, INT32_MAX
        if batch.bounds != NULL:
            query.n_best, query.worst = <int32_t>batch.k, batch.bounds[1]
            batch.best_squared[lane * batch.k] = batch.best_squared[lane * batch.k + 1] = 0
        elif batch.outside != NULL:
            query.n_best, query.worst, query.worst_row = 1, batch.outside.reach, -1
            batch.best_squared[lane], batch.best_rows[lane] = query.worst, -1


cdef inline double reach_of_key(const Batch* batch, const Query* query, float key) noexcept nogil:
    """The furthest that a point with this key can be."""
    return (sqrt(key + query.floor + query.fuzz) + query.drift) * batch.tree.frame.stretch


cdef inline float key_of_reach(const Batch* batch, const Query* query, double reach) noexcept nogil:
    """The largest key that a point within this distance can have."""
    reach = (reach + query.drift) * batch.tree.frame.stretch
    cdef double key = reach * reach + query.fuzz - query.floor
    return <float>key if key < 1e38 else <float>INFINITY


cdef inline double scaled_reach(const Batch* batch, double squared) noexcept nogil:
    # The second term covers what squares lose to underflow in float64.
    return (sqrt(squared) + 1e-157) * batch.tree.frame.scale


cdef inline float key_within(const Batch* batch, const Query* query, double squared) noexcept nogil:
    return key_of_reach(batch, query, scaled_reach(batch, squared))


cdef inline float measured_limit(const Batch* batch, const Query* query) noexcept nogil:
    return key_within(batch, query, query.worst)


cdef float key_surely_within(const Batch* batch, const Query* query, double squared) noexcept nogil:
    """A point whose key is at most this is nearer than the squared distance."""
    cdef double reach = sqrt(squared) * batch.tree.frame.scale
    cdef double gap = max(reach / batch.tree.frame.stretch - query.drift, 0.0)
    cdef double key = 0.999999 * gap * gap - query.fuzz - query.floor
    return <float>key if 0 < key < 1e38 and reach <= query.room else <float>-INFINITY


cdef void enter_frame(
    Batch* batch, const Tree* tree, const Rounding* rounding, uint32_t lanes
) noexcept nogil:
    """Starts empty lists in a tree's frame. What has been measured carries over."""
    cdef int lane
    cdef Query* query
    batch.tree = tree
    while lanes:
        lane = take_lane(&lanes)
        query = &batch.queries[lane]
        query.drift, query.fuzz = rounding.drifts[lane], rounding.fuzzes[lane]
        query.sketched, query.floor = rounding.sketched[lane], rounding.floors[lane]
        query.room = 0.9 * tree.frame.edge - rounding.norms[lane]
        query.top = INFINITY
        batch.lists.counts[lane] = 0
        batch.lists.triggers[lane] = batch.step if query.n_best else <int32_t>batch.k
        batch.lists.limits[lane] = measured_limit(batch, query) if query.n_best else INFINITY


cdef float kth_key(Batch* batch, int lane, int64_t tolerance) noexcept nogil:
    """A key with k to k + tolerance keys at or below it, or more if they nearly tie."""
    cdef Query* query = &batch.queries[lane]
    cdef float* keys = batch.lists.keys + lane * batch.lists.capacity
    cdef int64_t i, n = batch.lists.counts[lane], n_within = n
    cdef float bracket[2]
    bracket[0], bracket[1] = 0, query.top
    if query.top == INFINITY:
        bracket[1] = 0
        for i in range(n):
            bracket[1] = max(bracket[1], keys[i])
    while (n_within > batch.k + tolerance
           and bracket[1] - bracket[0] > 1e-4 * bracket[1] + query.fuzz):
        n_within = simd.narrow(keys, n, batch.k, n_within, bracket)
    query.top = bracket[1]
    return bracket[1]


cdef bint cut_back_by_keys(Batch* batch, int lane) noexcept nogil:
    """Lowers the limit without measuring anything. False if keys are too vague for that."""
    cdef Query* query = &batch.queries[lane]
    cdef Lists* lists = &batch.lists
    cdef float* keys = lists.keys + lane * lists.capacity
    cdef int32_t* positions = lists.positions + lane * lists.capacity
    cdef double reach = reach_of_key(batch, query, kth_key(batch, lane, batch.k // 8 + 1))
    if reach > query.room:
        return False
    lists.limits[lane] = min(lists.limits[lane], key_of_reach(batch, query, reach))
    lists.counts[lane] = <int32_t>simd.keep(
        keys, positions, lists.counts[lane], -INFINITY, lists.limits[lane], keys, positions)
    lists.triggers[lane] = lists.counts[lane] + batch.step
    return lists.counts[lane] <= batch.crowd


cdef void cut_back(Batch* batch, Ruler* ruler, uint32_t lanes) noexcept nogil:
    """Makes room in full lists."""
    cdef int lane
    while lanes:
        lane = take_lane(&lanes)
        if batch.queries[lane].n_best or not cut_back_by_keys(batch, lane):
            settle_lane(batch, ruler, lane)


cdef int64_t drop_by_length(
    const Batch* batch, const Query* query, const float* keys, int32_t* positions, int64_t n
) noexcept nogil:
    """A short sketch has a smaller error than the limit allows for. Returns the number left."""
    cdef const Frame* frame = &batch.tree.frame
    cdef const float* lengths = batch.tree.sketched
    cdef double error = frame.sketch_error * query.sketched
    cdef double reach = (scaled_reach(batch, query.worst) + query.drift - 2 * error) * (
        frame.stretch - frame.sketch_error)
    cdef double limit = reach * reach + query.fuzz - query.floor
    cdef int64_t i, count = 0
    for i in range(n):
        positions[count] = positions[i]
        count += keys[i] <= limit + 4.1 * error * lengths[positions[i]]
    return count


cdef void merge_into_best(Batch* batch, Ruler* ruler, int lane, int64_t n) noexcept nogil:
    """Keeps the k nearest of the best so far and the ruler's first n."""
    cdef Query* query = &batch.queries[lane]
    cdef double* best = batch.best_squared + lane * batch.k
    cdef int32_t* best_rows = batch.best_rows + lane * batch.k
    cdef uint64_t* tied = ruler.spare
    cdef int64_t i, k = batch.k, n_nearer = 0, n_tied = 0
    memcpy(ruler.squared + n, best, 8 * k)
    memcpy(ruler.rows + n, best_rows, 4 * k)
    memcpy(ruler.spare, ruler.squared, 8 * (n + k))
    select(ruler.spare, n + k, k - 1)
    cdef double worst = (<double*>ruler.spare)[k - 1]
    for i in range(n + k):
        best[n_nearer], best_rows[n_nearer] = ruler.squared[i], ruler.rows[i]
        tied[n_tied] = ruler.rows[i]
        n_nearer += ruler.squared[i] < worst
        n_tied += ruler.squared[i] == worst
    select(tied, n_tied, k - n_nearer - 1)
    for i in range(n_nearer, k):
        best[i], best_rows[i] = worst, <int32_t>tied[i - n_nearer]
    query.worst, query.worst_row = worst, best_rows[k - 1]


cdef inline void measure_positions(
    const Tree* tree, Ruler* ruler, const double* values, const int32_t* positions, int64_t n,
    int32_t* rows, double* squared
) noexcept nogil:
    cdef int64_t i
    for i in range(n):
        rows[i] = tree.order[positions[i]]
    measure_rows(tree.rows, &ruler.cache, values, rows, n, squared)
    ruler.n_measured += n


cdef void measure(
    Batch* batch, Ruler* ruler, int lane, const double* values, float above, float limit
) noexcept nogil:
    """Measures the candidates with above < key <= limit, and keeps the k nearest."""
    cdef Query* query = &batch.queries[lane]
    cdef double* best = batch.best_squared + lane * batch.k
    cdef int32_t* rows = ruler.rows
    cdef double* squared = ruler.squared
    cdef double worst = 0
    cdef int64_t i, k = batch.k, n_nearer = 0, n = simd.keep(
        batch.lists.keys + lane * batch.lists.capacity,
        batch.lists.positions + lane * batch.lists.capacity,
        batch.lists.counts[lane], above, limit, ruler.keys, rows)
    cdef int64_t n_free = min(n, k - query.n_best)
    if n_free:
        measure_positions(batch.tree, ruler, values, rows, n_free,
                          batch.best_rows + lane * k + query.n_best, best + query.n_best)
        query.n_best += <int32_t>n_free
        if query.n_best == k:
            for i in range(k):
                worst = max(worst, best[i])
            query.worst = worst
    n -= n_free
    if n and batch.tree.sketched != NULL:
        n = drop_by_length(batch, query, ruler.keys + n_free, rows + n_free, n)
    if not n:
        return
    measure_positions(batch.tree, ruler, values, rows + n_free, n, rows, squared)
    for i in range(n):
        squared[n_nearer], rows[n_nearer] = squared[i], rows[i]
        n_nearer += (squared[i] < query.worst) | (
            (squared[i] == query.worst) & (rows[i] < query.worst_row))
    if n_nearer:
        merge_into_best(batch, ruler, lane, n_nearer)


cdef void count_lane(Batch* batch, Ruler* ruler, int lane, const double* values) noexcept nogil:
    """Counts the candidates within each bound, measuring only those that keys leave in doubt."""
    cdef const Query* query = &batch.queries[lane]
    cdef const float* keys = batch.lists.keys + lane * batch.lists.capacity
    cdef int64_t i, bound, count, n_doubtful, n = batch.lists.counts[lane]
    cdef float sure
    for bound in range(2):
        sure, count = key_surely_within(batch, query, batch.bounds[bound]), 0
        for i in range(n):
            count += keys[i] <= sure
        n_doubtful = simd.keep(
            keys, batch.lists.positions + lane * batch.lists.capacity, n, sure,
            key_within(batch, query, batch.bounds[bound]), ruler.keys, ruler.rows)
        measure_positions(
            batch.tree, ruler, values, ruler.rows, n_doubtful, ruler.rows, ruler.squared)
        for i in range(n_doubtful):
            count += ruler.squared[i] < batch.bounds[bound]
        batch.best_squared[lane * batch.k + bound] += count
    batch.lists.counts[lane] = 0


cdef void settle_lane(Batch* batch, Ruler* ruler, int lane) noexcept nogil:
    cdef Query* query = &batch.queries[lane]
    cdef Lists* lists = &batch.lists
    cdef float done = -INFINITY
    if lists.counts[lane] == 0:
        return
    cdef const double* values = read_row(batch.source, query.row, ruler.query)
    if batch.bounds != NULL:
        count_lane(batch, ruler, lane, values)
        return
    if query.n_best == 0 and lists.counts[lane] > batch.k:
        # The likeliest k go first, and their distances then rule out most of the rest.
        done = kth_key(batch, lane, 0)
        measure(batch, ruler, lane, values, -INFINITY, done)
        lists.limits[lane] = min(lists.limits[lane], measured_limit(batch, query))
    measure(batch, ruler, lane, values, done, lists.limits[lane])
    lists.limits[lane] = min(lists.limits[lane], measured_limit(batch, query))
    lists.counts[lane] = 0
    lists.triggers[lane] = batch.step


cdef void settle(Batch* batch, Ruler* ruler, uint32_t lanes) noexcept nogil:
    """Empties the lists into the exact best."""
    while lanes:
        settle_lane(batch, ruler, take_lane(&lanes))


cdef void deliver(Batch* batch, uint32_t lanes, Reducer reducer, int thread) noexcept nogil:
    cdef int lane
    while lanes:
        lane = take_lane(&lanes)
        reducer.reduce(reducer.state, thread, batch.queries[lane].row,
                       batch.best_squared + lane * batch.k, batch.best_rows + lane * batch.k,
                       batch.k)
