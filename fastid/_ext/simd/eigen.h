/* Steps of a symmetric eigensolver that takes one matrix in each lane. Every entry below is a
 * vector. Matrices are packed lower triangles with a trace of 1, or all zero. */

#define ENTRIES(pointer) ((doubles *)(pointer))
#define PACKED_ROW(matrix, row) (ENTRIES(matrix) + (row) * ((row) + 1) / 2)

INLINE doubles with_sign(doubles size, doubles of) {
    return (doubles)((words)size | (words)of >> 63 << 63);
}
INLINE doubles not_nearer_zero(doubles x, double least) {
    return with_sign(greater_size(magnitude(x), splat_wide(least)), x);
}

INLINE doubles dot_entries(const doubles *a, const doubles *b, int64_t n) {
    doubles sums[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= n; i += 4)
        UNROLL for (int j = 0; j < 4; j++) sums[j] = multiply_add_wide(a[i + j], b[i + j], sums[j]);
    for (; i < n; i++) sums[0] = multiply_add_wide(a[i], b[i], sums[0]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

INLINE void add_multiple(doubles *to, doubles factor, const doubles *from, int64_t n) {
    for (int64_t i = 0; i < n; i++) to[i] = multiply_add_wide(factor, from[i], to[i]);
}

/* Adds rows `first` onwards of a symmetric matrix, and their mirror images, to its product. */
INLINE void multiply_rows(const int n_rows, double *matrix, int64_t first, const doubles *x,
                          doubles *product) {
    doubles sums[4] = {0}, own[4];
    const doubles *rows[4];
    UNROLL for (int i = 0; i < n_rows; i++)
        rows[i] = PACKED_ROW(matrix, first + i), own[i] = x[first + i];
    for (int64_t column = 0; column < first; column++) {
        doubles mirrored = product[column];
        UNROLL for (int i = 0; i < n_rows; i++) {
            sums[i] = multiply_add_wide(rows[i][column], x[column], sums[i]);
            mirrored = multiply_add_wide(rows[i][column], own[i], mirrored);
        }
        product[column] = mirrored;
    }
    UNROLL for (int i = 0; i < n_rows; i++) {
        UNROLL for (int j = 0; j < n_rows; j++)
            sums[i] += (j < i ? rows[i][first + j] : rows[j][first + i]) * own[j];
        product[first + i] = sums[i];
    }
}

/* Subtracts x y' + y x' from rows `first` onwards. */
INLINE void update_rows(const int n_rows, double *matrix, int64_t first, const doubles *x,
                        const doubles *y) {
    doubles own_x[4], own_y[4], *rows[4];
    UNROLL for (int i = 0; i < n_rows; i++)
        rows[i] = PACKED_ROW(matrix, first + i), own_x[i] = -x[first + i], own_y[i] = -y[first + i];
    for (int64_t column = 0; column < first; column++) {
        doubles a = x[column], b = y[column];
        UNROLL for (int i = 0; i < n_rows; i++)
            rows[i][column] =
                multiply_add_wide(own_x[i], b, multiply_add_wide(own_y[i], a, rows[i][column]));
    }
    UNROLL for (int i = 0; i < n_rows; i++)
        UNROLL for (int j = 0; j <= i; j++)
            rows[i][first + j] -= own_x[i] * own_y[j] + own_y[i] * own_x[j];
}

/* One Householder step, which leaves row n with only `coupling` before its diagonal. The row
 * then holds the reflector, and its diagonal entry the reflector's weight. */
KERNEL void reflect(double *matrix, int64_t n, double *coupling, double *work) {
    doubles *x = PACKED_ROW(matrix, n), *y = ENTRIES(work), squared = dot_entries(x, x, n);
    doubles length = -with_sign(root_wide(squared), x[n - 1]);
    doubles weight = where((words)(squared > 1e-60), 1 / (squared - x[n - 1] * length), (doubles){0});
    WIDE(coupling) = length, x[n - 1] -= length, x[n] = weight;
    int64_t row;
    for (row = 0; row < n % 4; row++) multiply_rows(1, matrix, row, x, y);
    for (; row < n; row += 4) multiply_rows(4, matrix, row, x, y);
    for (row = 0; row < n; row++) y[row] *= weight;
    add_multiple(y, -0.5 * weight * dot_entries(x, y, n), x, n);
    for (row = n - 4; row >= 0; row -= 4) update_rows(4, matrix, row, x, y);
    for (row += 3; row >= 0; row--) update_rows(1, matrix, row, x, y);
}

/* One shifted QL sweep without roots, over a tridiagonal matrix whose squared couplings are given.
 * Returns 0, having done nothing, once its first value is an eigenvalue in every lane. */
KERNEL int sweep(double *diagonal, double *squared_couplings, int64_t n) {
    doubles *values = ENTRIES(diagonal), *squares = ENTRIES(squared_couplings);
    /* A lane that is done stays as it is, so that no result depends on the other lanes. */
    words going = (words)(squares[0] > 0x1p-108);
    if (!any_lane(going)) return 0;
    doubles half = (values[1] - values[0]) / 2, first = squares[0] + 1e-100;
    doubles shift = values[0] - first / (half + with_sign(root_wide(half * half + first), half));
    /* Nothing is let reach zero, so that the sweep passes through a matrix that splits. */
    doubles gamma = not_nearer_zero(values[n - 1] - shift, 1e-60), pivot = gamma * gamma;
    doubles sine = {0};
    for (int64_t i = n - 2; i >= 0; i--) {
        doubles square = squares[i] + 1e-100, total = pivot + square, share = 1 / total;
        doubles secant = total / pivot, last = gamma;
        squares[i + 1] = where(going, sine * total, squares[i + 1]);
        sine = square * share;
        gamma = not_nearer_zero((pivot * (values[i] - shift) - square * last) * share, 1e-60);
        values[i + 1] = where(going, last + (values[i] - gamma), values[i + 1]);
        pivot = gamma * gamma * secant;
    }
    squares[0] = where(going, sine * pivot, squares[0]);
    values[0] = where(going, shift + gamma, values[0]);
    return 1;
}

/* Inverse iteration on a tridiagonal matrix. Vector number `index` holds a starting guess, and
 * becomes the eigenvector of `value` that is orthogonal to the vectors before it. */
KERNEL void converge(const double *diagonal, const double *couplings, int64_t n,
                     const double *value, double *vectors, int64_t index, double *work) {
    doubles *z = ENTRIES(vectors) + index * n, *inverses = ENTRIES(work), *factors = inverses + n;
    doubles carried = {0};
    for (int64_t i = 0; i < n; i++) {
        inverses[i] = 1 / not_nearer_zero(ENTRIES(diagonal)[i] - WIDE(value) - carried, 0x1p-56);
        factors[i] = ENTRIES(couplings)[i] * inverses[i];
        carried = factors[i] * ENTRIES(couplings)[i];
    }
    for (int turn = 0; turn < 2; turn++) {
        for (int64_t i = 1; i < n; i++) z[i] = multiply_add_wide(-factors[i - 1], z[i - 1], z[i]);
        z[n - 1] *= inverses[n - 1];
        for (int64_t i = n - 2; i >= 0; i--)
            z[i] = multiply_add_wide(-factors[i], z[i + 1], z[i] * inverses[i]);
        for (const doubles *other = ENTRIES(vectors); other < z; other += n)
            add_multiple(z, -dot_entries(z, other, n), other, n);
        doubles unit = 1 / root_wide(dot_entries(z, z, n) + 1e-200);
        for (int64_t i = 0; i < n; i++) z[i] *= unit;
    }
}

/* Applies the reflector that `reflect` left in row n to vectors of `order` entries. */
KERNEL void reflect_back(double *matrix, int64_t n, double *vectors, int64_t n_vectors,
                         int64_t order) {
    const doubles *x = PACKED_ROW(matrix, n);
    for (doubles *z = ENTRIES(vectors); n_vectors--; z += order)
        add_multiple(z, -x[n] * dot_entries(x, z, n), x, n);
}
