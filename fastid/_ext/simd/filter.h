/* float32 kernels: keys of two tiles, bounds of a node, and candidate lists. */

/* Queries in a register tile: as many as leave registers for the operands. */
#define PRODUCT_GROUP (REGISTERS * 3 / 4 / ACROSS > 8 ? 8 : REGISTERS * 3 / 4 / ACROSS)
#define DIFFERENCE_GROUP (REGISTERS / 2 / ACROSS)

static const float no_keys[TILE];

INLINE uint32_t scan_group(const int size, const int by_products, const fastid_stage *stage,
                           uint32_t *active, const char **ahead, const float *limits,
                           float *keys) {
    int64_t lanes[8];
    floats sums[8][ACROSS];
    UNROLL for (int q = 0; q < size; q++) {
        lanes[q] = take_lane(active);
        UNROLL for (int v = 0; v < ACROSS; v++) {
            sums[q][v] = splat(0);
            if (by_products)
                sums[q][v] = FLOATS(stage->point_halves + v * LANES) + stage->query_halves[lanes[q]];
        }
    }
    const float *queries = stage->queries, *points = stage->points;
    const float *end = points + stage->n_axes * TILE;
    const char *next = *ahead;
    do {
        floats query[8];
        UNROLL for (int q = 0; q < size; q++) query[q] = splat(queries[lanes[q]]);
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats point = FLOATS(points + v * LANES);
            UNROLL for (int q = 0; q < size; q++) {
                floats step = point - query[q];
                if (by_products) sums[q][v] = multiply_subtract(point, query[q], sums[q][v]);
                else sums[q][v] = multiply_add(step, step, sums[q][v]);
            }
        }
        __builtin_prefetch(next);
        next += 32;
        queries += TILE;
        points += TILE;
    } while (points < end);
    *ahead = next;

    uint32_t hits = 0;
    UNROLL for (int q = 0; q < size; q++) {
        float *row = keys + lanes[q] * TILE;
        const float *before = stage->first ? no_keys : row;
        floats least;
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats key = sums[q][v];
            if (by_products) key += key;
            key += FLOATS(before + v * LANES);
            FLOATS(row + v * LANES) = key;
            if (v) least = lesser(least, key);
            else least = key;
        }
        hits |= (uint32_t)(lanes_at_most(least, splat(limits[lanes[q]])) != 0) << lanes[q];
    }
    return hits;
}

INLINE uint32_t scan(const int group, const int by_products, const fastid_stage *stage,
                     uint32_t active, const float *limits, float *keys) {
    const char *ahead = (const char *)stage->ahead;
    uint32_t hits = 0;
    int left = __builtin_popcount(active);
    for (; left >= group; left -= group)
        hits |= scan_group(group, by_products, stage, &active, &ahead, limits, keys);
    if (group > 4 && left & 4)
        hits |= scan_group(4, by_products, stage, &active, &ahead, limits, keys);
    if (group > 2 && left & 2)
        hits |= scan_group(2, by_products, stage, &active, &ahead, limits, keys);
    if (group > 1 && left & 1)
        hits |= scan_group(1, by_products, stage, &active, &ahead, limits, keys);
    return hits;
}

/* Both add a stage to keys[query * 32 + point] for the active queries, and return
 * those that still have a key within their limit. Products take half the
 * arithmetic, but their rounding error grows with the distance from the origin. */
KERNEL uint32_t scan_by_products(const fastid_stage *stage, uint32_t active, const float *limits,
                                 float *keys) {
    return scan(PRODUCT_GROUP, 1, stage, active, limits, keys);
}

KERNEL uint32_t scan_by_differences(const fastid_stage *stage, uint32_t active,
                                    const float *limits, float *keys) {
    return scan(DIFFERENCE_GROUP, 0, stage, active, limits, keys);
}

/* The lanes in which a <= b. */
INLINE uint32_t at_most(const float *a, const float *b) {
    uint32_t mask = 0;
    UNROLL for (int v = 0; v < ACROSS; v++)
        mask |= lanes_at_most(FLOATS(a + v * LANES), FLOATS(b + v * LANES)) << v * LANES;
    return mask;
}

/* Squared distances from the queries to a box, or to a point if it has no `high`. */
INLINE void gaps_to(const float *queries, const float *low, const float *high, const int is_box,
                    int64_t n_axes, float *gaps) {
    floats sums[ACROSS] = {0};
    for (int64_t axis = 0; axis < n_axes; axis++) {
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats query = FLOATS(queries + axis * TILE + v * LANES), nearest = splat(low[axis]);
            if (is_box) nearest = lesser(greater(query, nearest), splat(high[axis]));
            floats step = query - nearest;
            sums[v] = multiply_add(step, step, sums[v]);
        }
    }
    UNROLL for (int v = 0; v < ACROSS; v++) FLOATS(gaps + v * LANES) = sums[v];
}

/* Both store in `gaps` a lower bound of each query's keys in a node, and return the
 * queries whose limit reaches it. A box is its low corner, then its high corner. */
KERNEL uint32_t box_bound(const float *queries, const float *box, int64_t n_axes,
                          const float *limits, float *gaps) {
    gaps_to(queries, box, box + n_axes, 1, n_axes, gaps);
    return at_most(gaps, limits);
}

/* A ball is its centre, then its radius. */
KERNEL uint32_t ball_bound(const float *queries, const float *ball, int64_t n_axes,
                           const float *limits, float *gaps) {
    gaps_to(queries, ball, NULL, 0, n_axes, gaps);
    /* The subtraction cancels, so the rounding of the distance is taken off first. */
    float shrink = 1 - (n_axes + 4) * 0x1p-24f;
    for (int lane = 0; lane < TILE; lane++) {
        float gap = sqrtf(gaps[lane]) * shrink - ball[n_axes];
        gaps[lane] = gap * (gap > 0 ? gap : 0);
    }
    return at_most(gaps, limits);
}

/* Appends the `real` points within each active query's limit; returns the full lists. */
KERNEL uint32_t collect(fastid_lists *lists, const float *keys, uint32_t active,
                        int32_t first_position, uint32_t real) {
    ints positions = INTS(lane_numbers) + first_position;
    uint32_t full = 0;
    while (active) {
        int64_t lane = take_lane(&active), count = lists->counts[lane];
        float *to_keys = lists->keys + lane * lists->capacity;
        int32_t *to_positions = lists->positions + lane * lists->capacity;
        floats limit = splat(lists->limits[lane]);
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats key = FLOATS(keys + lane * TILE + v * LANES);
            count += append(key, positions + v * LANES,
                            lanes_at_most(key, limit) & real >> v * LANES, to_keys + count,
                            to_positions + count);
        }
        lists->counts[lane] = count;
        full |= (uint32_t)(count >= lists->triggers[lane]) << lane;
    }
    return full;
}

/* The same keys read the other way: appends all 32 queries to the `real` points' lists. */
KERNEL uint32_t collect_mirrored(fastid_lists *lists, const float *keys, uint32_t real,
                                 int32_t first_position) {
    uint32_t full = 0;
    for (int pair = 0; pair < TILE; pair += 2) {
        const float *rows = keys + pair * TILE;
        uint64_t hits = (at_most(rows, lists->limits) & real) |
                        (uint64_t)(at_most(rows + TILE, lists->limits) & real) << TILE;
        for (; hits; hits &= hits - 1) {
            int hit = __builtin_ctzll(hits), lane = hit % TILE;
            int64_t slot = lane * lists->capacity + lists->counts[lane]++;
            lists->keys[slot] = rows[hit];
            lists->positions[slot] = first_position + pair + hit / TILE;
            full |= (uint32_t)(lists->counts[lane] >= lists->triggers[lane]) << lane;
        }
    }
    return full;
}

/* One step of selection. `range` brackets the k-th smallest key and `n_within` keys
 * are at most its top. Each lane counts the keys under one trial value; the range
 * shrinks to two adjacent ones, and the new n_within is returned. */
KERNEL int64_t narrow(float *keys, int64_t n, int64_t k, int64_t n_within, float *range) {
    floats shares = __builtin_convertvector(INTS(lane_numbers) + 1, floats) / (LANES + 1);
    floats trials = shares * (range[1] - range[0]) + range[0];
    ints counts = {0}, odd_counts = {0};
    for (int i = 0; i < 8; i++) keys[n + i] = INFINITY;
    for (int64_t start = 0; start < n; start += 8) {
        UNROLL for (int i = 0; i < 8; i += 2) {
            counts -= splat(keys[start + i]) <= trials;
            odd_counts -= splat(keys[start + i + 1]) <= trials;
        }
    }
    counts += odd_counts;
    floats too_few = __builtin_convertvector(counts < (int32_t)k, floats);
    int step = __builtin_ctz(~lanes_at_most(too_few, splat(-1)));
    float edges[LANES + 2];
    int32_t totals[LANES + 1];
    edges[0] = range[0], FLOATS(edges + 1) = trials, edges[LANES + 1] = range[1];
    INTS(totals) = counts, totals[LANES] = n_within;
    range[0] = edges[step], range[1] = edges[step + 1];
    return totals[step];
}

/* Copies the candidates with above < key <= limit, in place if wished; returns their number. */
KERNEL int64_t keep(const float *keys, const int32_t *positions, int64_t n, float above,
                    float limit, float *to_keys, int32_t *to_positions) {
    int64_t count = 0;
    for (int64_t i = 0; i < n; i += LANES) {
        floats key = FLOATS(keys + i);
        uint32_t mask = lanes_at_most(key, splat(limit)) & ~lanes_at_most(key, splat(above));
        mask &= (1u << (n - i < LANES ? n - i : LANES)) - 1;
        count += append(key, INTS(positions + i), mask, to_keys + count, to_positions + count);
    }
    return count;
}
