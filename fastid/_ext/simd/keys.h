/* Keys of a tile of queries against a tile of points: keys[query * 32 + point]. */

enum form { DIFFERENCES, PRODUCTS, SKETCHES };

/* Queries in a register tile: as many as leave registers for the operands. */
#define GROUP (REGISTERS / 2 / ACROSS)
#define PRODUCT_GROUP (REGISTERS * 3 / 4 / ACROSS > 8 ? 8 : REGISTERS * 3 / 4 / ACROSS)

INLINE uint32_t scan_group(const int size, const enum form form, const int first,
                           const fastid_stage *stage, uint32_t *active, const char **ahead,
                           const float *limits, float *keys) {
    int64_t lanes[8];
    floats sums[8][ACROSS];
    ints dots[8][ACROSS];
    UNROLL for (int q = 0; q < size; q++) {
        lanes[q] = take_lane(active);
        UNROLL for (int v = 0; v < ACROSS; v++) {
            sums[q][v] = splat(0), dots[q][v] = (ints){0};
            if (form == PRODUCTS)
                sums[q][v] =
                    FLOATS(stage->point_halves + v * LANES) + stage->query_halves[lanes[q]];
        }
    }
    const float *queries = stage->queries, *points = stage->points;
    const float *end = points + stage->n_axes * TILE;
    const char *next = *ahead;
    do {
        floats query[8];
        UNROLL for (int q = 0; q < size; q++)
            query[q] = (floats)((ints){0} + *(const word *)(queries + lanes[q]));
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats point = FLOATS(points + v * LANES);
            if (form == SKETCHES) IN_REGISTER(point);
            UNROLL for (int q = 0; q < size; q++) {
                if (form == SKETCHES) {
                    dots[q][v] = add_pair_products(dots[q][v], (ints)point, (ints)query[q]);
                } else if (form == PRODUCTS) {
                    sums[q][v] = multiply_subtract(point, query[q], sums[q][v]);
                } else {
                    floats step = point - query[q];
                    sums[q][v] = multiply_add(step, step, sums[q][v]);
                }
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
        floats least;
        UNROLL for (int v = 0; v < ACROSS; v++) {
            floats key = sums[q][v];
            if (form == SKETCHES) {
                key = multiply_subtract(
                    FLOATS(stage->point_scales + v * LANES) * stage->query_scales[lanes[q]],
                    __builtin_convertvector(dots[q][v], floats),
                    FLOATS(stage->point_halves + v * LANES) + stage->query_halves[lanes[q]]);
            }
            if (form != DIFFERENCES) key += key;
            if (!first) key += FLOATS(row + v * LANES);
            FLOATS(row + v * LANES) = key;
            if (v) least = lesser(least, key);
            else least = key;
        }
        hits |= (uint32_t)(lanes_at_most(least, splat(limits[lanes[q]])) != 0) << lanes[q];
    }
    return hits;
}

INLINE uint32_t scan_groups(const enum form form, const int first, const fastid_stage stage,
                            uint32_t active, const float *limits, float *keys) {
    const int group = form == PRODUCTS ? PRODUCT_GROUP : GROUP;
    const char *ahead = (const char *)(stage.points + stage.n_axes * TILE);
    uint32_t hits = 0;
    int left = __builtin_popcount(active);
#define SCAN_GROUP(n) hits |= scan_group(n, form, first, &stage, &active, &ahead, limits, keys)
    for (; left >= group; left -= group) SCAN_GROUP(group);
    if (group > 4 && left & 4) SCAN_GROUP(4);
    if (group > 2 && left & 2) SCAN_GROUP(2);
    if (group > 1 && left & 1) SCAN_GROUP(1);
    return hits;
}

INLINE uint32_t scan(const enum form form, const fastid_stage *stage, uint32_t active,
                     const float *limits, float *keys) {
    return stage->first ? scan_groups(form, 1, *stage, active, limits, keys)
                        : scan_groups(form, 0, *stage, active, limits, keys);
}

/* Each adds a stage to the active queries' keys, and returns those that still have a
 * key within their limit. Each is faster than the one before, and less precise far
 * from the origin. */
KERNEL uint32_t scan_by_differences(const fastid_stage *stage, uint32_t active,
                                    const float *limits, float *keys) {
    return scan(DIFFERENCES, stage, active, limits, keys);
}

KERNEL uint32_t scan_by_products(const fastid_stage *stage, uint32_t active, const float *limits,
                                 float *keys) {
    return scan(PRODUCTS, stage, active, limits, keys);
}

KERNEL uint32_t scan_sketches(const fastid_stage *stage, uint32_t active, const float *limits,
                              float *keys) {
    return scan(SKETCHES, stage, active, limits, keys);
}

INLINE float sum_of_lanes(floats v) {
    typedef float four __attribute__((vector_size(16)));
    union { floats all; four parts[LANES / 4]; } split = {v};
    four sum = split.parts[0];
    UNROLL for (int i = 1; i < LANES / 4; i++) sum += split.parts[i];
    return (sum[0] + sum[2]) + (sum[1] + sum[3]);
}

INLINE floats piece_products(const float *query, const float *point, const float *ahead,
                             const int64_t n_words) {
    ints dots = {0};
    for (int64_t line = 0; line < n_words; line += 16) {
        __builtin_prefetch(ahead + line);
        UNROLL for (int i = 0; i < 16; i += LANES)
            dots = add_pair_products(dots, INTS(query + line + i), INTS(point + line + i));
    }
    return __builtin_convertvector(dots, floats);
}

/* Completes only the keys within their limit, since those are few, and returns how
 * many. Here sketches lie row by row, n_axes words each: a multiple of 16. */
KERNEL uint32_t add_tails(const fastid_stage *stage, uint32_t active, const float *limits,
                          float *keys) {
    const int64_t n_words = stage->n_axes, piece = FASTID_PIECE / 2;
    uint16_t pairs[TILE * TILE];
    uint32_t n_pairs = 0;
    while (active) {
        int lane = take_lane(&active);
        uint32_t points = 0;
        UNROLL for (int v = 0; v < ACROSS; v++)
            points |= lanes_at_most(FLOATS(keys + lane * TILE + v * LANES), splat(limits[lane]))
                      << v * LANES;
        while (points) pairs[n_pairs++] = lane * TILE + take_lane(&points);
    }
    for (uint32_t i = 0; i < n_pairs; i++) {
        int64_t q = pairs[i] / TILE, p = pairs[i] % TILE, first = 0;
        const float *query = stage->queries + q * n_words, *point = stage->points + p * n_words;
        const float *ahead = stage->points + pairs[i + 2 < n_pairs ? i + 2 : i] % TILE * n_words;
        const float *query_scale = stage->query_scales + q, *point_scale = stage->point_scales + p;
        floats sums = {0};
        for (; first + piece <= n_words; first += piece, query_scale += TILE, point_scale += TILE)
            sums = multiply_add(piece_products(query + first, point + first, ahead + first, piece),
                                splat(*query_scale * *point_scale), sums);
        if (first < n_words)
            sums = multiply_add(
                piece_products(query + first, point + first, ahead + first, n_words - first),
                splat(*query_scale * *point_scale), sums);
        float halves = stage->query_halves[q] + stage->point_halves[p];
        keys[pairs[i]] += 2 * (halves - sum_of_lanes(sums));
    }
    return n_pairs;
}
