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

#define TAIL_GROUP 4 /* points that share the loads of one query */

INLINE void add_piece(const int size, const fastid_stage *stage, int64_t q, const int64_t *p,
                      int64_t ahead, int64_t first, const int64_t length, floats *sums) {
    const int64_t n_words = stage->n_axes, scales = first / (FASTID_PIECE / 2) * TILE;
    const float *query = stage->queries + q * n_words + first, *points = stage->points + first;
    ints dots[TAIL_GROUP] = {0};
    for (int64_t line = 0; line < length; line += 16) {
        if (size == 1) __builtin_prefetch(points + ahead * n_words + line);
        UNROLL for (int v = 0; v < 16; v += LANES)
            UNROLL for (int i = 0; i < size; i++) {
                dots[i] = add_pair_products(dots[i], INTS(query + line + v),
                                            INTS(points + p[i] * n_words + line + v));
                if (size > 1) IN_REGISTER(dots[i]);
            }
    }
    UNROLL for (int i = 0; i < size; i++)
        sums[i] = multiply_add(
            __builtin_convertvector(dots[i], floats),
            splat(stage->query_scales[scales + q] * stage->point_scales[scales + p[i]]), sums[i]);
}

INLINE void add_tail_group(const int size, const fastid_stage *stage, int64_t q, const int64_t *p,
                           int64_t ahead, float *keys) {
    const int64_t n_words = stage->n_axes, piece = FASTID_PIECE / 2;
    floats sums[TAIL_GROUP] = {0};
    int64_t first = 0;
    for (; first + piece <= n_words; first += piece)
        add_piece(size, stage, q, p, ahead, first, piece, sums);
    if (first < n_words) add_piece(size, stage, q, p, ahead, first, n_words - first, sums);
    UNROLL for (int i = 0; i < size; i++) {
        float halves = stage->query_halves[q] + stage->point_halves[p[i]];
        keys[q * TILE + p[i]] += 2 * (halves - sum_of_lanes(sums[i]));
    }
}

/* Completes only the keys within their limit, since those are few, and returns how
 * many. Here sketches lie row by row, n_axes words each: a multiple of 16. */
KERNEL uint32_t add_tails(const fastid_stage *given, uint32_t active, const float *limits,
                          float *keys) {
    const fastid_stage stage = *given;
    uint16_t left_over[TILE * TAIL_GROUP];
    uint32_t n_pairs = 0, n_left = 0;
    while (active) {
        int lane = take_lane(&active);
        uint32_t points = 0;
        UNROLL for (int v = 0; v < ACROSS; v++)
            points |= lanes_at_most(FLOATS(keys + lane * TILE + v * LANES), splat(limits[lane]))
                      << v * LANES;
        int n = __builtin_popcount(points);
        for (n_pairs += n; n >= TAIL_GROUP; n -= TAIL_GROUP) {
            int64_t group[TAIL_GROUP];
            UNROLL for (int i = 0; i < TAIL_GROUP; i++) group[i] = take_lane(&points);
            add_tail_group(TAIL_GROUP, &stage, lane, group, 0, keys);
        }
        UNROLL for (int i = 0; i < TAIL_GROUP - 1; i++, points &= points - 1)
            left_over[n_left + i] = lane * TILE + __builtin_ctz(points | 1u << (TILE - 1));
        n_left += n;
    }
    for (uint32_t i = 0; i < n_left; i++) {
        int64_t point = left_over[i] % TILE, ahead = left_over[i + 2 < n_left ? i + 2 : i] % TILE;
        add_tail_group(1, &stage, left_over[i] / TILE, &point, ahead, keys);
    }
    return n_pairs;
}
