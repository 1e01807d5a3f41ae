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

INLINE int any_lane(words mask) {
    uint64_t any = 0;
    UNROLL for (int lane = 0; lane < DOUBLES; lane++) any |= mask[lane];
    return any != 0;
}

/* A vector's worth of rows by `width` vectors of columns, and its mirror image. */
INLINE words square_block(const int width, const fastid_square *square, int64_t row, int64_t first) {
#define PANEL(point) (square->panels + (point) / TILE * square->tile_step + (point) % TILE)
    const double *left = PANEL(row), *right = PANEL(first), *norms = square->norms;
    const int64_t step = square->axis_step, stride = square->stride;
    doubles sums[2][DOUBLES] = {0};
    words cancelled = {0};
    for (int64_t axis = 0; axis < square->depth; axis++, left += step, right += step) {
        doubles columns[2];
        UNROLL for (int v = 0; v < width; v++) columns[v] = WIDE(right + v * DOUBLES);
        UNROLL for (int i = 0; i < DOUBLES; i++)
            UNROLL for (int v = 0; v < width; v++)
                sums[v][i] = multiply_add_wide(splat_wide(left[i]), columns[v], sums[v][i]);
    }
    double *matrix = square->matrix;
    UNROLL for (int v = 0; v < width; v++, first += DOUBLES) {
        if (square->as_distances) {
            doubles least = splat_wide(INFINITY), others = WIDE(norms + first);
            UNROLL for (int i = 0; i < DOUBLES; i++) {
                sums[v][i] = multiply_add_wide(sums[v][i], splat_wide(-2), others + norms[row + i]);
                if (first == row) sums[v][i][i] = DBL_MAX;
                if (row + i < square->n) least = lesser_size(least, sums[v][i]);
            }
            cancelled |= (words)(least <= 0x1p-20 * others + DBL_MIN) & lanes_before(first, square->n);
        }
        UNROLL for (int i = 0; i < DOUBLES; i++) WIDE(matrix + (row + i) * stride + first) = sums[v][i];
        transpose_block(sums[v]);
        UNROLL for (int i = 0; i < DOUBLES; i++) WIDE(matrix + (first + i) * stride + row) = sums[v][i];
    }
    return cancelled;
}

/* Fills the matrix. Returns 0 if a distance has lost over six digits to cancellation. */
KERNEL int fill_square(const fastid_square *given) {
    const fastid_square square = *given;
    words cancelled = {0};
    for (int64_t row = 0; row < square.n; row += DOUBLES) {
        int64_t first = 0;
        for (; first < row; first += 2 * DOUBLES) cancelled |= square_block(2, &square, row, first);
        if (first == row) cancelled |= square_block(1, &square, row, first);
    }
    return !any_lane(cancelled);
}

INLINE void order_sizes(doubles *low, doubles *high) {
    doubles lesser = lesser_size(*low, *high);
    *high = greater_size(*low, *high), *low = lesser;
}

INLINE void order_apart(doubles *block, const int length, const int step) {
    UNROLL for (int i = 0; i < length - step; i++)
        if (!(i & step)) order_sizes(block + i, block + i + step);
}

/* Sorts up to 8 vectors, each lane of which rises and then falls. */
INLINE void sort_peaked(doubles *block, const int length) {
    order_apart(block, length, 4);
    order_apart(block, length, 2);
    order_apart(block, length, 1);
}

/* Of two sorted runs, leaves the lesser half in the first and the rest in the second. */
INLINE void merge_sorted(doubles *low, doubles *high, const int length) {
    UNROLL for (int i = 0; i < length; i++) order_sizes(low + i, high + length - 1 - i);
    sort_peaked(low, length);
    sort_peaked(high, length);
}

INLINE void merge_each(doubles *run, const int length, const int half) {
    UNROLL for (int i = 0; i < length / (2 * half); i++)
        merge_sorted(run + 2 * half * i, run + 2 * half * i + half, half);
}

/* Keeps the least `length` of each lane's entries. The first pass reads the matrix, and sorts it
 * in runs; all but the last leave the other runs in `rest`, still sorted. */
INLINE void take_least(const int length, const int first, const int last, const double *from,
                       int64_t step, int64_t n, uint64_t tag, double *rest, double *out,
                       int64_t stride) {
    doubles kept[FASTID_CHAIN], run[FASTID_CHAIN];
    UNROLL for (int i = 0; i < length; i++) kept[i] = splat_wide(INFINITY);
    for (int64_t row = 0; row < n; row += length) {
        UNROLL for (int i = 0; i < length; i++) run[i] = WIDE(from + (row + i) * step);
        if (first && tag)
            UNROLL for (int i = 0; i < length; i++)
                run[i] = (doubles)(((words)run[i] & ~tag) | ((row + i) & tag));
        if (first && row + length > n)
            UNROLL for (int i = 1; i < length; i++)
                if (row + i >= n) run[i] = splat_wide(INFINITY);
        if (first) merge_each(run, length, 1), merge_each(run, length, 2), merge_each(run, length, 4);
        merge_sorted(kept, run, length);
        if (!last && row)
            UNROLL for (int i = 0; i < length; i++) WIDE(rest + (row - length + i) * DOUBLES) = run[i];
    }
    UNROLL for (int i = 0; i < length; i++) WIDE(out + i * stride) = kept[i];
}

/* The k least of each column, rising, in rows of `out`. The bits in `tag` of each value are
 * replaced by its row. The matrix, `rest` (a vector a row) and `out` have CHAIN rows to spare. */
KERNEL void least(const double *matrix, int64_t n, int64_t stride, int64_t k, uint64_t tag,
                  double *rest, double *out) {
    const int most = FASTID_CHAIN;
    for (int64_t end = n; end > 0; end -= DOUBLES, matrix += DOUBLES, out += DOUBLES) {
        if (k <= 2) take_least(2, 1, 1, matrix, stride, n, tag, rest, out, stride);
        else if (k <= most) take_least(most, 1, 1, matrix, stride, n, tag, rest, out, stride);
        else take_least(most, 1, 0, matrix, stride, n, tag, rest, out, stride);
        for (int64_t rank = most; rank < k; rank += most) {
            double *to = out + rank * stride;
            if (k - rank <= most) take_least(most, 0, 1, rest, DOUBLES, n - rank, 0, rest, to, stride);
            else take_least(most, 0, 0, rest, DOUBLES, n - rank, 0, rest, to, stride);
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
