/* float64 kernels over the square matrix of a small set: its distances or its products.
 * Rows are `stride` apart and padded to whole vectors. */

INLINE words lanes_before(int64_t first, int64_t end) {
    doubles numbers;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++) numbers[lane] = lane;
    return (words)(numbers < (double)(end - first));
}

INLINE double add_lanes(doubles values) {
    double sum = 0;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++) sum += values[lane];
    return sum;
}

/* Passes n vectors through a chain that holds on to the least; the others stay in `rest`. */
INLINE void take_least(const int n_kept, double *rest, int64_t n, double *out, int64_t stride) {
    doubles kept[FASTID_CHAIN];
    UNROLL for (int rank = 0; rank < n_kept; rank++) {
        doubles value = rank < n ? WIDE(rest + rank * DOUBLES) : splat_wide(INFINITY);
        UNROLL for (int i = 0; i < rank; i++) {
            doubles low = lesser_size(kept[i], value);
            value = greater_size(kept[i], value), kept[i] = low;
        }
        kept[rank] = value;
    }
    for (int64_t row = n_kept; row < n; row++) {
        doubles value = WIDE(rest + row * DOUBLES);
        UNROLL for (int i = 0; i < n_kept; i++) {
            doubles low = lesser_size(kept[i], value);
            value = greater_size(kept[i], value), kept[i] = low;
        }
        WIDE(rest + (row - n_kept) * DOUBLES) = value;
    }
    UNROLL for (int rank = 0; rank < n_kept; rank++) WIDE(out + rank * stride) = kept[rank];
}

/* The k least of each column, rising, in rows of `out`, which has CHAIN rows to spare. The bits
 * in `tag` of each value are replaced by its row. `rest` holds a vector for each row. */
KERNEL void least(const double *matrix, int64_t n, int64_t stride, int64_t k, uint64_t tag,
                  double *rest, double *out) {
    for (int64_t first = 0; first < n; first += DOUBLES) {
        for (int64_t row = 0; row < n; row++)
            WIDE(rest + row * DOUBLES) =
                (doubles)(((words)WIDE(matrix + row * stride + first) & ~tag) | (row & tag));
        for (int64_t rank = 0; rank < k; rank += FASTID_CHAIN) {
            double *to = out + rank * stride + first;
            if (k - rank <= 2) take_least(2, rest, n - rank, to, stride);
            else if (k - rank <= 5) take_least(5, rest, n - rank, to, stride);
            else take_least(FASTID_CHAIN, rest, n - rank, to, stride);
        }
    }
}

INLINE void count_column(const int n_bounds, const double *values, int64_t n_rows, int64_t stride,
                         const double *bounds, int64_t *counts, int64_t count_stride) {
    words sums[5] = {0};
    for (int64_t row = 0; row < n_rows; row++) {
        doubles value = WIDE(values + row * stride);
        UNROLL for (int i = 0; i < n_bounds; i++) sums[i] = count_if_less(sums[i], value, bounds[i]);
    }
    UNROLL for (int i = 0; i < n_bounds; i++) *(words *)(counts + i * count_stride) += sums[i];
}

/* counts[bound * stride + column] += the values in the column that are below the bound. */
KERNEL void count_below(const double *values, int64_t n_rows, int64_t n_columns, int64_t stride,
                        const double *bounds, int64_t n_bounds, int64_t *counts) {
#define COUNT_COLUMN(size)                                                                     \
    for (; done + size <= n_bounds; done += size)                                              \
        count_column(size, values + first, n_rows, stride, bounds + done,                      \
                     counts + done * stride + first, stride);
    for (int64_t first = 0; first < n_columns; first += DOUBLES) {
        int64_t done = 0;
        COUNT_COLUMN(5) COUNT_COLUMN(2) COUNT_COLUMN(1)
    }
}

/* Over the pairs of n vectors, from their products and squared norms: the sums of the areas
 * that they span, of their products, and of the magnitudes of those. */
KERNEL void sum_pairs(const double *products, const double *norms, int64_t n, int64_t stride,
                      double *out) {
    doubles areas = {0}, signed_sums = {0}, sizes = {0};
    for (int64_t row = 1; row < n; row++) {
        for (int64_t first = 0; first < row; first += DOUBLES) {
            words real = lanes_before(first, row);
            doubles product = (doubles)((words)WIDE(products + row * stride + first) & real);
            doubles squared = norms[row] * WIDE(norms + first) - product * product;
            areas += root_wide((doubles)((words)squared & real & (words)(squared > 0)));
            signed_sums += product;
            sizes += magnitude(product);
        }
    }
    out[0] = add_lanes(areas), out[1] = add_lanes(signed_sums), out[2] = add_lanes(sizes);
}

/* Moves a product's exponent into `exponents`, so that it never leaves the range. */
INLINE doubles keep_mantissa(doubles product, words *exponents) {
    *exponents += (words)product >> 52;
    return (doubles)(((words)product & 0x000fffffffffffff) | 0x3ff0000000000000);
}

/* For n points in the unit ball, and each ordered pair (x, y) of them: y and -y divide the rays
 * from x to the sphere in two shares. Stores the sum of the logarithms of the shares, and the
 * number of pairs, leaving out those with a share under `smallest`. */
KERNEL void sum_chords(const double *products, const double *norms, int64_t n, int64_t stride,
                       double smallest, double *out) {
    doubles above = splat_wide(1), below = above, n_pairs = {0};
    words raised = {0}, lowered = {0};
    for (int64_t row = 0; row < n; row++) {
        double room = 4 * (1 - norms[row]);
        for (int64_t first = 0; first < n; first += DOUBLES) {
            doubles twice = 2 * WIDE(products + row * stride + first), tops = splat_wide(2);
            doubles bottoms = splat_wide(0.5), both = norms[row] + WIDE(norms + first);
            words kept = lanes_before(first, n);
            UNROLL for (int side = 0; side < 2; side++, twice = -twice) {
                doubles squared = both - twice, along = 2 * norms[row] - twice;
                doubles ray = root_wide(along * along + room * squared) + along;
                kept &= (words)(squared > 0x1p-44) & (words)(ray > 0) &
                        (words)(2 * squared >= smallest * ray);
                tops *= squared, bottoms *= ray;
            }
            above = keep_mantissa(above * where(kept, tops, splat_wide(1)), &raised);
            below = keep_mantissa(below * where(kept, bottoms, splat_wide(1)), &lowered);
            n_pairs += where(kept, splat_wide(1), splat_wide(0));
        }
    }
    double ratio = 1;
    int64_t exponent = 0;
    above /= below;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++)
        ratio *= above[lane], exponent += (int64_t)(raised[lane] - lowered[lane]);
    out[0] = log(ratio) + exponent * 0.6931471805599453, out[1] = add_lanes(n_pairs);
}
