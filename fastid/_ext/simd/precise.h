/* float64 kernels: deciding distances, rows into tiles, products and logarithms. */

#define OCTET (8 / DOUBLES) /* vectors that hold eight doubles */

/* Users' rows need not be aligned at all. */
typedef float loose_float __attribute__((aligned(1), may_alias));
typedef double loose_double __attribute__((aligned(1), may_alias));

INLINE double value_at(const char *row, int64_t column, const int single) {
    return single ? ((const loose_float *)row)[column] : ((const loose_double *)row)[column];
}

INLINE doubles squared_steps(const double *query, const char *row, int64_t column,
                             const int single) {
    doubles values;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++)
        values[lane] = value_at(row, column + lane, single);
    doubles steps = WIDE(query + column) - values;
    return steps * steps;
}

/* Over up to 128 columns, for `size` rows: one, or one in each lane. As many rows `ahead` are
 * prefetched. */
INLINE doubles short_distances(const int size, const int single, const double *query,
                               const char *const *rows, const char *const *ahead, int64_t column,
                               int64_t end) {
    doubles total = {0};
    if (column + 8 <= end) {
        doubles sums[OCTET][DOUBLES] = {0};
        for (; column + 8 <= end; column += 8) {
            UNROLL for (int i = 0; i < size; i++) {
                __builtin_prefetch(ahead[i] + (column + 7) * (single ? 4 : 8));
                UNROLL for (int v = 0; v < OCTET; v++)
                    sums[v][i] += squared_steps(query, rows[i], column + v * DOUBLES, single);
            }
        }
        if (size > 1) UNROLL for (int v = 0; v < OCTET; v++) transpose_block(sums[v]);
#define SUM(i) (size > 1 ? sums[(i) / DOUBLES][(i) % DOUBLES]                                  \
                         : splat_wide(sums[(i) / DOUBLES][0][(i) % DOUBLES]))
        total = ((SUM(0) + SUM(1)) + (SUM(2) + SUM(3))) + ((SUM(4) + SUM(5)) + (SUM(6) + SUM(7)));
    }
    for (; column < end; column++) {
        doubles steps;
        UNROLL for (int i = 0; i < DOUBLES; i++)
            steps[i] = value_at(rows[i % size], column, single);
        steps -= query[column];
        total += steps * steps;
    }
    return total;
}

KERNEL doubles distances(int size, int single, const double *query, const char *const *rows,
                         const char *const *ahead, int64_t first, int64_t end) {
    if (end - first > 128) {
        int64_t middle = first + (end - first) / 16 * 8;
        return distances(size, single, query, rows, ahead, first, middle) +
               distances(size, single, query, rows, ahead, middle, end);
    }
#define SHORT(size, single) short_distances(size, single, query, rows, ahead, first, end)
    if (size == 1) return single ? SHORT(1, 1) : SHORT(1, 0);
    return single ? SHORT(DOUBLES, 1) : SHORT(DOUBLES, 0);
}

/* The deciding squared distances, from float32 (`single`) or float64 rows. They are
 * summed in the order of NumPy's pairwise sum at every vector width, so they equal
 * ((row - query) ** 2).sum() to the last bit. */
KERNEL void exact(const double *query, const char *const *rows, int64_t n_rows,
                  int64_t n_columns, int single, double *out) {
    for (int64_t i = 0, size; i < n_rows; i += size) {
        /* The last rows go in a group that overlaps the one before, unless they are few. */
        size = n_rows >= DOUBLES && n_rows - i > DOUBLES / 4 ? DOUBLES : 1;
        int64_t last = n_rows - size;
        i = i < last ? i : last;
        doubles found = distances(size, single, query, rows + i,
                                  rows + (i + size < last ? i + size : last), 0, n_columns);
        if (size == 1) out[i] = found[0];
        else WIDE(out + i) = found;
    }
}

/* Hashes a row (the NH scheme, with one salt a column). `extremes` gathers the upper
 * words of the magnitudes: the least that is not zero, less one, and the greatest. */
KERNEL uint64_t fingerprint(const double *row, const uint64_t *salts, int64_t n,
                            uint32_t *extremes) {
    uint64_t hash = 0;
    uint32_t least = extremes[0], greatest = extremes[1];
    for (int64_t column = 0; column < n; column++) {
        double value = row[column] + 0.0; /* -0 repeats +0 */
        uint64_t bits;
        memcpy(&bits, &value, 8);
        uint64_t salted = bits + salts[column];
        hash += (uint64_t)(uint32_t)salted * (uint32_t)(salted >> 32);
        uint32_t size = ((uint32_t)(bits >> 32) & 0x7fffffff) | ((uint32_t)bits != 0);
        least = size - 1 < least ? size - 1 : least;
        greatest = size > greatest ? size : greatest;
    }
    extremes[0] = least, extremes[1] = greatest;
    return hash;
}

/* panel[column * 32 + lane] = (rows[lane][column] - origin[column]) * scale.
 * Each lane's sum of squares is added to `squares`. Rows from `n_rows` on are the first again. */
KERNEL void transpose(const double *const *rows, int64_t n_rows, const double *origin, double scale,
                      int64_t n_columns, double *panel, double *squares) {
    for (int first = 0; first < TILE; first += DOUBLES) {
        if (first >= n_rows) {
            for (int64_t column = 0; column < n_columns; column++)
                WIDE(panel + column * TILE + first) = splat_wide(panel[column * TILE]);
            WIDE(squares + first) = splat_wide(squares[0]);
            continue;
        }
        doubles sums = WIDE(squares + first), block[DOUBLES];
        int64_t column = 0;
        for (; column + DOUBLES <= n_columns; column += DOUBLES) {
            UNROLL for (int i = 0; i < DOUBLES; i++) {
                __builtin_prefetch(rows[(first + DOUBLES + i) % TILE] + column);
                block[i] = (WIDE(rows[first + i] + column) - WIDE(origin + column)) * scale;
            }
            transpose_block(block);
            UNROLL for (int i = 0; i < DOUBLES; i++) {
                WIDE(panel + (column + i) * TILE + first) = block[i];
                sums = multiply_add_wide(block[i], block[i], sums);
            }
        }
        for (; column < n_columns; column++) {
            doubles values;
            UNROLL for (int i = 0; i < DOUBLES; i++) values[i] = rows[first + i][column];
            values = (values - origin[column]) * scale;
            WIDE(panel + column * TILE + first) = values;
            sums = multiply_add_wide(values, values, sums);
        }
        WIDE(squares + first) = sums;
    }
}

/* Rounds a panel to a float32 tile, and stores each rounded lane's sum of squares. */
KERNEL void round_tile(const double *restrict panel, int64_t n_axes, float *restrict tile,
                       double *restrict squares) {
    double sums[TILE] = {0};
    for (int64_t i = 0; i < n_axes * TILE; i++) tile[i] = (float)panel[i];
    for (int64_t axis = 0; axis < n_axes; axis++) {
        for (int lane = 0; lane < TILE; lane++) {
            double value = tile[axis * TILE + lane];
            sums[lane] += value * value;
        }
    }
    memcpy(squares, sums, sizeof sums);
}

/* Rounds a panel to a tile of sketches, each of length 32760 so that no dot product
 * overflows. The scales leave each lane's error at right angles to it. Adds each rounded lane's
 * sum of squares to `squares`. */
KERNEL void sketch(const double *restrict panel, int64_t n_columns, uint32_t *restrict tile,
                   float *restrict scales, double *restrict squares) {
    static const double zeros[TILE];
    double sums[TILE] = {0}, factors[TILE], overlaps[TILE] = {0};
    int32_t rounded_sums[TILE] = {0};
    for (int64_t column = 0; column < n_columns; column++)
        for (int lane = 0; lane < TILE; lane++)
            sums[lane] += panel[column * TILE + lane] * panel[column * TILE + lane];
    for (int lane = 0; lane < TILE; lane++)
        factors[lane] = sums[lane] > 0x1p-160 ? 32760 / sqrt(sums[lane]) : 0;
    for (int64_t column = 0; column < n_columns; column += 2) {
        const double *even = panel + column * TILE;
        const double *odd = column + 1 < n_columns ? even + TILE : zeros;
        for (int v = 0; v < ACROSS; v++) {
            uint32_t *words = tile + column / 2 * TILE + v * LANES;
            for (int i = 0; i < LANES; i++) {
                /* Adding 1.5 * 2^52 leaves the nearest integer in the low bits. */
                int lane = v * LANES + i;
                union { double value; uint64_t bits; } a = {even[lane] * factors[lane] + 0x1.8p52},
                                                       b = {odd[lane] * factors[lane] + 0x1.8p52};
                words[i] = (uint32_t)((a.bits & 0xffff) | b.bits << 16);
                overlaps[lane] += even[lane] * (a.value - 0x1.8p52);
                overlaps[lane] += odd[lane] * (b.value - 0x1.8p52);
            }
            INTS(rounded_sums + v * LANES) += pair_products(INTS(words), INTS(words));
        }
    }
    for (int lane = 0; lane < TILE; lane++) {
        scales[lane] = factors[lane] ? (float)(sums[lane] / overlaps[lane]) : 0;
        squares[lane] += (double)scales[lane] * scales[lane] * rounded_sums[lane];
    }
}

#define PRODUCT_VECTORS (REGISTERS / 8)

INLINE void product_block(const int n_rows, const int width, const double *a, int64_t a_row,
                          int64_t a_step, const double *b, int64_t b_row, int64_t depth, double *c,
                          int64_t c_row) {
    doubles sums[6][PRODUCT_VECTORS] = {0};
    for (int64_t j = 0; j < depth; j++, a += a_step, b += b_row) {
        doubles right[PRODUCT_VECTORS];
        UNROLL for (int v = 0; v < width; v++) right[v] = WIDE(b + v * DOUBLES);
        UNROLL for (int i = 0; i < n_rows; i++) {
            doubles left = splat_wide(a[i * a_row]);
            UNROLL for (int v = 0; v < width; v++) {
                sums[i][v] = multiply_add_wide(left, right[v], sums[i][v]);
                IN_REGISTER(sums[i][v]);
            }
        }
    }
    UNROLL for (int i = 0; i < n_rows; i++)
        UNROLL for (int v = 0; v < width; v++)
            WIDE(c + i * c_row + v * DOUBLES) += sums[i][v];
}

/* c[i * c_row + lane] += sum over j of a[i * a_row + j * a_step] * b[j * b_row + lane],
 * for at least n_lanes of 32. BLAS would start its own threads inside ours. */
KERNEL void product(const double *a, int64_t a_row, int64_t a_step, int64_t n_rows,
                    const double *b, int64_t b_row, int64_t n_lanes, int64_t depth, double *c,
                    int64_t c_row) {
#define PRODUCT_ROWS(size)                                                                     \
    if (n_lanes <= DOUBLES) product_block(size, 1, a, a_row, a_step, b, b_row, depth, c, c_row); \
    else for (int lane = 0; lane < n_lanes; lane += PRODUCT_VECTORS * DOUBLES)                 \
        product_block(size, PRODUCT_VECTORS, a, a_row, a_step, b + lane, b_row, depth,         \
                      c + lane, c_row);                                                        \
    n_rows -= size, a += size * a_row, c += size * c_row;
    while (n_rows >= 6 && n_rows != 8 && n_rows != 9) { PRODUCT_ROWS(6) }
    while (n_rows >= 4) { PRODUCT_ROWS(4) }
    while (n_rows) { PRODUCT_ROWS(1) }
}

/* out = log(values * scale), to about an ulp; may overrun. With x = 2^e m and
 * s = (m - 1) / (m + 1), log x = e log 2 + 2 (s + s^3 / 3 + ...), and |s| < 0.172. */
KERNEL void logarithms(const double *values, int64_t n, double scale, double *out) {
    const uint64_t root_half = 0x3fe6a09e667f3bcd, one = 0x3ff0000000000000;
    for (int64_t i = 0; i < n; i += DOUBLES) {
        words shifted = (words)(WIDE(values + i) * scale) + (one - root_half);
        doubles exponent = (doubles)(shifted >> 52 | 0x4330000000000000) - (0x1p52 + 1023);
        doubles m = (doubles)((shifted & 0x000fffffffffffff) + root_half);
        doubles s = (m - 1) / (m + 1), s2 = s * s, series = splat_wide(2.0 / 19);
        UNROLL for (int power = 17; power > 0; power -= 2)
            series = multiply_add_wide(series, s2, splat_wide(2.0 / power));
        WIDE(out + i) = multiply_add_wide(series, s, exponent * 0.6931471805599453);
    }
}

INLINE void add_keeping_error(doubles term, double *sum, double *error) {
    doubles total = WIDE(sum) + term, taken = total - WIDE(sum);
    WIDE(error) += (WIDE(sum) - (total - taken)) + (term - taken);
    WIDE(sum) = total;
}

/* Adds to five rows of totals: the magnitudes and their rounding errors; the reciprocals
 * of the positive values and their errors; the count of those. Keeping the errors
 * makes the totals independent of the order in which rows arrive. May overrun. */
KERNEL void accumulate(const double *values, int64_t n, double *totals, int64_t stride) {
    for (int64_t i = 0; i < n; i += DOUBLES) {
        doubles value = WIDE(values + i);
        words usable = (words)(value > 0);
        double *total = totals + i;
        add_keeping_error(magnitude(value), total, total + stride);
        add_keeping_error((doubles)((words)(1 / value) & usable), total + 2 * stride,
                          total + 3 * stride);
        WIDE(total + 4 * stride) += (doubles)((words)splat_wide(1) & usable);
    }
}
