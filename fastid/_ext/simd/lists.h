/* Lists of candidates: appending, and selection by key. */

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
    ints parts[4] = {0};
    for (int i = 0; i < 8; i++) keys[n + i] = INFINITY;
    for (int64_t start = 0; start < n; start += 8) {
        UNROLL for (int i = 0; i < 8; i++)
            parts[i % 4] = count_if_at_most(parts[i % 4], splat(keys[start + i]), trials);
    }
    ints counts = (parts[0] + parts[1]) + (parts[2] + parts[3]);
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

/* How many of the keys are below each. May overrun by up to 32. */
KERNEL void rank(const int32_t *keys, int64_t n, int32_t *ranks) {
    for (int64_t first = 0; first < n; first += TILE) {
        ints below[ACROSS] = {0};
        for (int64_t i = 0; i < n; i++)
            UNROLL for (int v = 0; v < ACROSS; v++)
                below[v] -= INTS(keys + first + v * LANES) > keys[i];
        memcpy(ranks + first, below, sizeof below);
    }
}
