"""Statistics of the shape of a neighbourhood, from the products of its vectors."""

from libc.float cimport DBL_MIN
from libc.math cimport log, sqrt
from libc.string cimport memset

from .gather cimport gather_products, start_gathered
from .job cimport RANGE_TOO_WIDE, allocate, allocate_zeros, fail, stopped
from .kernels cimport simd
from .neighborhoods cimport count_distinct, size_for
from .ranks cimport reduce_exactly
from .reducer cimport COUNTER_SPACING, Reducer
from .sorting cimport sort, sort_scratch_bytes
from .ties cimport count_ties, share_tied


cdef enum:
    MANY_NEIGHBORS = 200  # with more, even one batch of queries could keep Ctrl-C waiting


cdef struct Shapes:
    Job* job
    const Shape* shape
    Gathered* products  # one a thread
    char* scratch
    int64_t* n_tied


cdef int64_t shape_scratch_bytes(const Shape* shape) noexcept nogil:
    return sort_scratch_bytes(shape.k + 1) + (shape.n_edges * shape.n_edges + 7) // 8 * 64


cdef void rescale(Gathered* products, const double* factors) noexcept nogil:
    """Multiplies each vector by its factor."""
    cdef int64_t i, j
    cdef double factor
    cdef double* row
    for i in range(products.n):
        row, factor = products.matrix + i * products.stride, factors[i]
        for j in range(products.n):
            row[j] *= factor * factors[j]
        products.norms[i] = row[i]


cdef void fit_in_unit_ball(Gathered* products) noexcept nogil:
    cdef int64_t i, j
    cdef double largest = DBL_MIN
    cdef double* row
    for i in range(products.n):
        largest = max(largest, products.norms[i])
    cdef double unit = 1 / largest
    for i in range(products.n):
        row = products.matrix + i * products.stride
        for j in range(products.n):
            row[j] *= unit
        products.norms[i] = row[i] = min(max(row[i], 0.0), 1.0)


cdef void move_origin_to_mean(Gathered* products, double* means) noexcept nogil:
    cdef int64_t i, j, n = products.n
    cdef double shift, grand = 0
    cdef double* row
    memset(means, 0, 8 * n)
    for i in range(n):
        row = products.matrix + i * products.stride
        for j in range(n):
            means[j] += row[j]
    for j in range(n):
        means[j] /= n
        grand += means[j] / n
    for i in range(n):
        row, shift = products.matrix + i * products.stride, means[i] - grand
        for j in range(n):
            row[j] -= means[j] + shift
        products.norms[i] = max(row[i], 0.0)


cdef double squared_volume(
    const Gathered* products, const int32_t* edges, int64_t n, double* lower
) noexcept nogil:
    """The determinant of the products of n vectors, by elimination."""
    cdef int64_t i, j, step
    cdef double factor, determinant = 1
    for i in range(n):
        for j in range(i + 1):
            lower[i * n + j] = products.matrix[edges[i] * products.stride + edges[j]]
    for step in range(n):
        if lower[step * n + step] <= 0:
            return 0
        determinant *= lower[step * n + step]
        for i in range(step + 1, n):
            factor = lower[i * n + step] / lower[step * n + step]
            for j in range(step + 1, i + 1):
                lower[i * n + j] -= factor * lower[j * n + step]
    return determinant


cdef void sum_simplices(
    const Shape* shape, const Gathered* products, double* scratch, double* sums
) noexcept nogil:
    cdef int64_t simplex, i
    cdef const int32_t* edges
    cdef double lengths
    sums[0] = sums[1] = 0
    for simplex in range(shape.n_simplices):
        edges, lengths = shape.simplices + simplex * shape.n_edges, 1
        for i in range(shape.n_edges):
            lengths *= products.norms[edges[i]]
        sums[0] += sqrt(squared_volume(products, edges, shape.n_edges, scratch))
        sums[1] += sqrt(lengths)


cdef void sum_skewness(
    const Shape* shape, Gathered* products, double* scratch, double* sums
) noexcept nogil:
    cdef int64_t i
    cdef double lengths = 0
    fit_in_unit_ball(products)
    move_origin_to_mean(products, scratch)
    if shape.simplices != NULL:
        sum_simplices(shape, products, scratch, sums)
        return
    simd.sum_pairs(products.matrix, products.norms, products.n, products.stride, sums)
    sums[0], sums[1] = sums[0 if shape.statistic == VOLUMES else 2], 0
    for i in range(products.n):
        sums[1] += lengths * sqrt(products.norms[i])
        lengths += sqrt(products.norms[i])


cdef void average_angles(Gathered* products, double* scratch, double* sums) noexcept nogil:
    cdef int64_t i, n = products.n
    for i in range(n):
        scratch[i] = 1 / sqrt(products.norms[i])
    rescale(products, scratch)
    simd.sum_pairs(products.matrix, products.norms, n, products.stride, sums)
    sums[0], sums[1] = sums[1] / (n * (n - 1) / 2), sums[0] / (n * (n - 1) / 2)


cdef void sum_measurements(const Shape* shape, Gathered* products, double* sums) noexcept nogil:
    """Two for each ordered pair of neighbours, and each neighbour's own distance twice."""
    cdef int64_t i
    cdef double product = 1, least = max(shape.smallest ** 2, 2.0 ** -200)
    fit_in_unit_ball(products)
    simd.sum_chords(products.matrix, products.norms, products.n, products.stride, shape.smallest,
                    sums)
    for i in range(products.n):
        if products.norms[i] >= least:
            product *= products.norms[i]
            sums[1] += 1
        if product < 2.0 ** -700:
            sums[0], product = sums[0] + log(product), 1
    sums[0], sums[1] = 2 * sums[1], -(sums[0] + log(product))


cdef void measure_shape(
    const Shape* shape, Gathered* products, int64_t point, double* scratch
) noexcept nogil:
    """From the products of the vectors from shape_origin, which it uses up."""
    cdef double sums[3]
    if shape.statistic == ANGLES:
        average_angles(products, scratch, sums)
    elif shape.statistic == CHORDS:
        sum_measurements(shape, products, sums)
    else:
        sum_skewness(shape, products, scratch, sums)
    shape.out[point], shape.out[shape.n_points + point] = sums[0], sums[1]


cdef void measure_row(
    void* state, int thread, int64_t row, double* squared, int32_t* rows, int64_t n
) noexcept nogil:
    cdef Shapes* shapes = <Shapes*>state
    cdef double* scratch = <double*>(shapes.scratch + thread * shape_scratch_bytes(shapes.shape))
    if n > MANY_NEIGHBORS and stopped(shapes.job, thread):
        return
    sort(squared, rows, n, scratch)
    if squared[1] < DBL_MIN:
        fail(shapes.job, RANGE_TOO_WIDE)
    shapes.n_tied[thread * COUNTER_SPACING] += count_ties(squared, n)
    gather_products(shapes.products + thread, shape_origin(shapes.shape, row, rows + 1), rows + 1)
    measure_shape(shapes.shape, shapes.products + thread, row, scratch)


cdef double find_shapes(Job* job, Neighborhoods* source, const Shape* shape) noexcept nogil:
    """Fills the entries of the distinct rows, and returns the share of ties."""
    cdef int64_t thread
    size_for(job, source, shape.k * (2 + shape.k // 50) + shape.n_simplices)
    cdef Shapes shapes = Shapes(
        job, shape, <Gathered*>allocate(job, job.n_threads * sizeof(Gathered)),
        <char*>allocate(job, job.n_threads * shape_scratch_bytes(shape)),
        <int64_t*>allocate_zeros(job, 8 * COUNTER_SPACING * job.n_threads))
    for thread in range(0 if job.status else job.n_threads):
        start_gathered(job, shapes.products + thread, source.points, shape.k)
    reduce_exactly(job, source, Reducer(measure_row, &shapes, shape.k + 1, NULL))
    return 0 if job.status else share_tied(job, shapes.n_tied, count_distinct(source), shape.k + 1)
